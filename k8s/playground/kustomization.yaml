# What ./run installs. Never apply it to a real cluster: its CRDs would replace those of Cluster API.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - crds.yaml
components:
  - ../components/zonal-pools
