# Serves the webhooks on 10250, which the firewall of a private GKE cluster opens to the control plane.
# The kubelet has that port on the node, so this does not go with host-network.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: deployment.yaml
