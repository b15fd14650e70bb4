# Lets in only the holder of a client certificate for kube-apiserver, from the CA in the ConfigMap
# zonewarden-client-ca, which you create. Give the API servers theirs first: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: deployment.yaml
