image:
  repository: zonewarden
  # The chart's appVersion, unless set. Quote a tag such as 1.10, which YAML reads as 1.1.
  tag: ""
  # sha256:..., which beats the tag.
  digest: ""
  pullPolicy: ""
imagePullSecrets: []

replicas: 2

# ZONEWARDEN_PLACEMENT_MODE: NewPools, Assign (as in k8s/overlays/assign), Audit (as in k8s/overlays/audit) or Off.
mode: NewPools

# k8s/overlays/fail-closed: while no replica answers, no Machine can be created and no Cluster written.
failClosed: false

# In place of "zonewarden" in the objects' names and in the label app.kubernetes.io/name.
nameOverride: ""
# In place of it in the names alone.
fullnameOverride: ""
# An existing namespace, in place of the release's. The webhooks leave it out, so it must hold no Cluster.
namespaceOverride: ""

# 9443 and 8080, unless set. The control plane of a private GKE cluster reaches webhookPort 10250.
webhookPort: null
metricsPort: null
# For a control plane that cannot reach pods, as on EKS with a CNI of your own. Both ports must be free on the nodes.
hostNetwork: false

# Variables, as in a container's env. One of the same name is replaced.
extraEnv: []

# Each of these replaces the whole field. When empty, the pod requests 100m and 320Mi, is limited to 512Mi,
# tolerates control plane nodes, and leaves a dead node after 5 seconds.
resources: {}
nodeSelector: {}
tolerations: []
affinity: {}

# system-cluster-critical when empty, and no class when "none" or null.
priorityClassName: ""

# Added to every object, the pod too.
commonLabels: {}
# Added to the pod's own.
podLabels: {}
podAnnotations: {}
podSecurityContext: {}

# Install and upgrade the CRDs. An uninstall leaves them, and so your PlacementPolicies and ZonalPools.
crds: true

# For the component drills: its CronJob's schedule, and the options of `drill --rotate`.
drills:
  schedule: 0 10 * * 2
  args: [--selector=zonewarden.io/drill=true]

# The folders of k8s/components. The head of each kustomization.yaml says what it does and needs.
components:
  cert-manager: false
  client-certificate: false
  drills: false
  monitoring: false
  no-workload-access: false
  own-certificate: false
  pod-security-default: false
  scheduler-extender: false
  workload-clusters: false
  zonal-pools: false
