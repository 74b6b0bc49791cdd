apiVersion: apps/v1
kind: Deployment
metadata:
  name: purple
spec:
  # The autoscaler owns the number of replicas.
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      # Otherwise a Service named "purple" would set PURPLE_PORT.
      enableServiceLinks: false
      # The pause below, then PURPLE_DEADLINE and 10 s more.
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: agent
          image: purple-agent
          args: [--port, "8080", --agent, $(AGENT)]
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: AGENT
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['app.kubernetes.io/component']
            # Named here so that a pod does not start without it: replicas must share their state.
            - name: PURPLE_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: purple-secrets
                  key: PURPLE_DATABASE_URL
          envFrom:
            - configMapRef:
                name: purple-settings
            - secretRef:
                name: purple-secrets
          startupProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 2
            failureThreshold: 30
          readinessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 15
            timeoutSeconds: 5
          lifecycle:
            # Lets the Service drop this pod before it starts to refuse requests.
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 768Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 64Mi }
