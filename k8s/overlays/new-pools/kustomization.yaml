# Placement spreads new pools, and leaves alone those that run already. A PlacementPolicy's mode still beats this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - path: deployment.yaml
