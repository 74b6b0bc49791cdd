# kubectl apply -k deploy/kubernetes, once the Secret "purple-secrets" exists; see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [generator, debater]
images:
  # Set newName to where you pushed the image.
  - name: purple-agent
    newName: purple-agent
    newTag: 0.1.0
configMapGenerator:
  - name: purple-settings
    literals:
      - LOG_LEVEL=INFO
      - PURPLE_DEADLINE=30
