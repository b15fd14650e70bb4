# Enforces a default level in every namespace that has no pod-security.kubernetes.io/enforce label.
# First label the namespaces that need more, such as those of network and storage drivers: docs/validation.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: deployment.yaml
  - path: webhooks.yaml
