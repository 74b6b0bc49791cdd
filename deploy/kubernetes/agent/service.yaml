apiVersion: v1
kind: Service
metadata:
  name: purple
spec:
  ports:
    - { name: http, port: 80, targetPort: http }
