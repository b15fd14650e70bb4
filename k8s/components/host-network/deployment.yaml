apiVersion: apps/v1
kind: Deployment
metadata:
  name: zonewarden
  namespace: zonewarden-system
spec:
  # Two replicas cannot share a node's ports, so an extra one might find no node.
  strategy:
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  template:
    spec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
