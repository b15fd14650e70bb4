# prod survives the loss of any zone. edge has only two, so its quorum is at risk.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: prod
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: PlaygroundCluster, name: prod}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: PlaygroundCluster
metadata:
  name: prod
spec:
  zones: [a, b, c]
  controlPlaneReplicas: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: prod-workers
spec:
  clusterName: prod
  replicas: 3
  template:
    spec: {clusterName: prod, version: v1.34.3}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: edge
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: PlaygroundCluster, name: edge}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: PlaygroundCluster
metadata:
  name: edge
spec:
  zones: [east, west]
  controlPlaneReplicas: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: edge-workers
spec:
  clusterName: edge
  replicas: 2
  template:
    spec: {clusterName: edge, version: v1.34.3}
