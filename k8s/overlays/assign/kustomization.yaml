# Placement spreads every pool as its Machines are replaced, those that were there first too. A PlacementPolicy's mode
# still beats this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - path: deployment.yaml
