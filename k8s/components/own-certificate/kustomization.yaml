# Serves tls.crt and tls.key of the Secret zonewarden-tls, which you create, and publishes its ca.crt as the caBundle.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: deployment.yaml
