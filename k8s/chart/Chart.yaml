apiVersion: v2
name: zonewarden
description: The admission service of a Cluster API management cluster
type: application
version: 0.1.0
appVersion: 0.1.0
# The suffix lets in versions such as 1.30.4-gke.1, which count as pre-releases.
kubeVersion: ">=1.30.0-0"
annotations:
  artifacthub.io/license: Apache-2.0
