# A ClusterClass for the in-memory provider, and a Cluster of it. ClusterBuilder fills in the ${...} values.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevClusterTemplate
metadata: {name: "${name}"}
spec:
  template:
    metadata: {annotations: {rig/zones: "${zones}"}}
    spec: {backend: {inMemory: {}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: "${name}"}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration: {apiServer: {certSANs: [127.0.0.1]}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: "${name}"}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: "${name}"}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: "${name}"}
    machineInfrastructure: &machines
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: "${name}"}
  workers:
    machineDeployments:
      - class: worker
        naming: {template: "{{ .cluster.name }}-{{ .machineDeployment.topologyName }}"}
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: "${name}"}
        infrastructure: *machines
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: "${name}"}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [10.244.0.0/16]}
    services: {cidrBlocks: [10.96.0.0/16]}
  topology:
    classRef: {name: "${name}"}
    version: v1.34.0
    controlPlane:
      replicas: ${controlPlane}
    workers:
      machineDeployments:
        - name: md
          class: worker
          replicas: ${workers}
