apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crds
  - namespace.yaml
  - rbac.yaml
  - workload-access.yaml
  - quota.yaml
  - deployment.yaml
  - network-policy.yaml
  - webhooks/configurations.yaml
patches:
  - path: webhooks/machines.yaml
  - path: webhooks/machinesets.yaml
  - path: webhooks/clusters.yaml
  - path: webhooks/policies.yaml
  - path: webhooks/pods.yaml
configurations:
  - references.yaml
labels:
  - pairs:
      app.kubernetes.io/name: zonewarden
