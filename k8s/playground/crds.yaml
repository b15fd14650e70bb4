# Just enough of Cluster API's kinds to hold its fields, and one of a make-believe provider.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Cluster, plural: clusters}
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Sufficient nodes, type: string, jsonPath: '.status.conditions[?(@.type=="SufficientNodes")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="SufficientNodes")].reason'}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type]
                    x-kubernetes-preserve-unknown-fields: true
                    properties: {type: {type: string}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinedeployments.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: MachineDeployment, plural: machinedeployments, shortNames: [md]}
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      additionalPrinterColumns:
        - {name: Cluster, type: string, jsonPath: .spec.clusterName}
        - {name: Desired, type: integer, jsonPath: .spec.replicas}
        - {name: Available, type: integer, jsonPath: .status.availableReplicas}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                replicas: {type: integer, minimum: 0, maximum: 500, default: 1}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinesets.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: MachineSet, plural: machinesets}
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      additionalPrinterColumns:
        - {name: Cluster, type: string, jsonPath: .spec.clusterName}
        - {name: Desired, type: integer, jsonPath: .spec.replicas}
        - {name: Available, type: integer, jsonPath: .status.availableReplicas}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                replicas: {type: integer, minimum: 0, maximum: 500, default: 1}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machines.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Machine, plural: machines}
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Domain, type: string, jsonPath: .spec.failureDomain}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="NodeReady")].status'}
        - {name: Reason, type: string, jsonPath: '.metadata.annotations.zonewarden\.io/reason'}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: playgroundclusters.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: PlaygroundCluster, plural: playgroundclusters}
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Zones, type: string, jsonPath: .spec.zones}
        - {name: Down, type: string, jsonPath: .spec.down}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [zones]
              x-kubernetes-validations:
                - rule: self.down.all(zone, zone in self.zones)
                  message: spec.down may list only names from spec.zones
              properties:
                zones:
                  description: The failure domains to publish.
                  type: array
                  minItems: 1
                  maxItems: 20
                  x-kubernetes-list-type: set
                  items: {type: string, minLength: 1, maxLength: 63}
                down:
                  description: The zones whose Nodes are not Ready, and where no Machine starts.
                  type: array
                  default: []
                  maxItems: 20
                  items: {type: string, maxLength: 63}
                controlPlaneReplicas:
                  description: How many control plane Machines the Cluster of the same name gets.
                  type: integer
                  minimum: 0
                  maximum: 9
                  default: 3
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
