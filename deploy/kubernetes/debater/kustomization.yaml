apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../agent]
nameSuffix: -debater
labels:
  - pairs:
      app.kubernetes.io/name: purple-agent
      app.kubernetes.io/component: debater
    includeSelectors: true
