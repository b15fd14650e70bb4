# While no replica answers, no Machine can be created and no Cluster written, so Cluster API cannot repair.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - path: webhooks.yaml
