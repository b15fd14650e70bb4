# What the demo's in-memory management cluster holds at the start.
apiVersion: v1
kind: Namespace
metadata:
  name: demo
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: demo}
status:
  failureDomains:
    - {name: a, controlPlane: true}
    - {name: b, controlPlane: true}
    - {name: c, controlPlane: true}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata: {name: workers, namespace: demo, uid: workers}
spec:
  clusterName: prod
  replicas: 30
  template:
    metadata:
      labels: {cluster.x-k8s.io/deployment-name: workers}
