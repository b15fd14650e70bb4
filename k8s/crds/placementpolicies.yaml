apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementpolicies.zonewarden.io
  labels:
    # clusterctl move looks only at kinds with this label, and takes the objects that a Cluster owns.
    clusterctl.cluster.x-k8s.io: ""
spec:
  group: zonewarden.io
  scope: Namespaced
  names:
    kind: PlacementPolicy
    listKind: PlacementPolicyList
    plural: placementpolicies
    singular: placementpolicy
    categories: [zonewarden]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Mode, type: string, jsonPath: .spec.mode}
        - {name: Scale-down, type: string, jsonPath: .spec.scaleDown}
        - {name: Rebalance, type: boolean, jsonPath: .spec.rebalance.enabled}
        - {name: Cordoned, type: string, jsonPath: .status.cordoned}
        - {name: Valid, type: string, jsonPath: '.status.conditions[?(@.type=="Valid")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Steers the placement of one Cluster's Machines. It has the name and namespace of that Cluster.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What the operator asks of placement.
              type: object
              properties:
                mode:
                  description: >-
                    Assign sets failure domains. Audit decides and reports, and changes and denies nothing. "Off",
                    in quotes, does nothing. It beats ZONEWARDEN_PLACEMENT_MODE; a Machine's annotation
                    zonewarden.io/mode beats both.
                  type: string
                  enum: [Assign, Audit, "Off"]
                domains:
                  description: Settings by failure domain. An unlisted domain has weight 1, no cap and no cordon.
                  type: array
                  maxItems: 100
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name:
                        description: A name in the Cluster's status.failureDomains.
                        type: string
                        minLength: 1
                        maxLength: 256
                      weight:
                        description: The domain's share of workers, relative to the others. Defaults to 1.
                        type: integer
                        format: int32
                        minimum: 1
                        maximum: 1000
                      maxMachines:
                        description: No worker is placed here once the Cluster has this many workers here.
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 1000000
                      cordoned:
                        description: No Machine is placed here. Those already here stay.
                        type: boolean
                scaleDown:
                  description: Balanced marks the Machines whose removal keeps a pool even. Default leaves it to Cluster API.
                  type: string
                  enum: [Default, Balanced]
                rebalance:
                  description: Deletes one worker at a time, where its replacement would even out the pool.
                  type: object
                  properties:
                    enabled:
                      description: Defaults to false.
                      type: boolean
                    minInterval:
                      description: The least time between two moves in the Cluster, such as 10m or 1h30m. Defaults to 10m.
                      type: string
                      maxLength: 32
                      pattern: '^([0-9]{1,6}(s|m|h))+$'
            status:
              description: What Zonewarden made of the spec.
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                unknownDomains:
                  description: Names in spec.domains that the Cluster does not publish.
                  type: array
                  items: {type: string}
                cordoned:
                  description: The cordoned domains, separated by commas.
                  type: string
                conditions:
                  description: Valid is False while the Cluster is missing, or does not publish a listed domain.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
