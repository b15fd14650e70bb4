# What the demo asks the service to admit. None of the Machines names a failure domain.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  generateName: control-plane-
  namespace: demo
  labels: {cluster.x-k8s.io/control-plane: ""}
spec: {clusterName: prod, version: v1.34.1}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  generateName: worker-
  namespace: demo
  labels: {cluster.x-k8s.io/deployment-name: workers}
  ownerReferences: [{kind: MachineSet, name: workers, uid: workers, controller: true}]
spec: {clusterName: prod, version: v1.34.1}
---
apiVersion: zonewarden.io/v1alpha1
kind: PlacementPolicy
metadata: {name: prod, namespace: demo}
spec:
  outage: {action: Replace}
---
apiVersion: zonewarden.io/v1alpha1
kind: PlacementPolicy
metadata: {name: prod, namespace: demo}
spec:
  domains:
    - {name: b, cordoned: true}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: staging, namespace: demo}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [10.96.0.0/16]}
    services: {cidrBlocks: [10.96.0.0/16]}
---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: demo}
spec:
  containers:
    - {name: web, image: nginx}
