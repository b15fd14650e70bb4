# Runs on the node's network, for a control plane that cannot reach pods, as on EKS with a CNI of your own.
# Ports 9443 and 8080 must be free on the nodes, and no NetworkPolicy guards them there.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: deployment.yaml
  - path: namespace.yaml
