# Names the default mode: placement spreads new pools, and leaves alone those that were there first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - path: deployment.yaml
