# Switches ZonalPools on. Their CRD is part of the base. See docs/add-ons.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - path: deployment.yaml
  - path: webhook.yaml
