# One MachineDeployment in each failure domain of the Cluster prod, with six Machines in all.
# The Cluster and the two templates named prod-workers must be in the same namespace.
apiVersion: zonewarden.io/v1alpha1
kind: ZonalPool
metadata:
  name: prod-workers
spec:
  clusterName: prod
  replicas: 6
  template:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    spec:
      template:
        spec:
          version: v1.34.3
          bootstrap:
            configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: prod-workers}
          infrastructureRef:
            apiGroup: infrastructure.cluster.x-k8s.io
            kind: DockerMachineTemplate
            name: prod-workers
