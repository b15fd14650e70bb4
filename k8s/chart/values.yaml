# An empty value keeps what k8s/base says.

image:
  repository: zonewarden
  # The chart's appVersion, unless set. A digest (sha256:...) beats it.
  tag: ""
  digest: ""
  pullPolicy: ""
imagePullSecrets: []

replicas: 2

# ZONEWARDEN_PLACEMENT_MODE: Assign, Audit (as in k8s/overlays/audit) or Off.
mode: Assign

# k8s/overlays/fail-closed: while no replica answers, no Machine can be created and no Cluster written.
failClosed: false

# Variables, as in a container's env. One of the same name is replaced.
extraEnv: []

# Each of these replaces the whole field.
resources: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# Added to the pod's own.
podAnnotations: {}

# Install and upgrade the CRDs. An uninstall leaves them, and so your PlacementPolicies and ZonalPools.
crds: true

# The folders of k8s/components. The head of each kustomization.yaml says what it does and needs.
components:
  cert-manager: false
  client-certificate: false
  monitoring: false
  own-certificate: false
  pod-security-default: false
  scheduler-extender: false
  workload-clusters: false
  zonal-pools: false
