apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: zonalpools.zonewarden.io
  labels:
    # clusterctl move looks only at kinds with this label, and takes the pools that the service has labelled.
    clusterctl.cluster.x-k8s.io: ""
spec:
  group: zonewarden.io
  scope: Namespaced
  names:
    kind: ZonalPool
    listKind: ZonalPoolList
    plural: zonalpools
    singular: zonalpool
    categories: [zonewarden]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - {name: Kind, type: string, jsonPath: .spec.template.kind}
        - {name: Cluster, type: string, jsonPath: .spec.clusterName}
        - {name: Desired, type: integer, jsonPath: .spec.replicas}
        - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
        - {name: Spread, type: string, jsonPath: .status.spread}
        - {name: State, type: string, jsonPath: '.status.conditions[?(@.type=="Reconciled")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            Keeps one MachineDeployment, or one Deployment, in each failure domain. It takes effect only where
            Zonewarden is installed with the component zonal-pools.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: metadata.name becomes a label value, so it may have at most 63 characters
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What to run, where, and how many.
              type: object
              required: [template]
              x-kubernetes-validations:
                - rule: has(self.clusterName) || has(self.domains)
                  message: name a Cluster in spec.clusterName, or list spec.domains
              properties:
                clusterName:
                  description: >-
                    A Cluster in this namespace. It gives the domains, unless they are listed, and its
                    PlacementPolicy gives their weights. It cannot be changed once the pool has MachineDeployments.
                  type: string
                  minLength: 1
                  maxLength: 63
                domains:
                  description: The failure domains, or for Deployments the values of topology.kubernetes.io/zone.
                  type: array
                  minItems: 1
                  maxItems: 100
                  x-kubernetes-list-type: set
                  items: {type: string, minLength: 1, maxLength: 256}
                replicas:
                  description: The total of all domains. Defaults to 3.
                  type: integer
                  format: int32
                  default: 3
                  minimum: 0
                  maximum: 100000
                adopt:
                  description: >-
                    Existing objects of the template's kind to take over as children, one for each domain at most.
                    They are adopted only if that replaces no Machine.
                  type: array
                  maxItems: 100
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 63, pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$"}
                followControlPlaneVersion:
                  description: >-
                    Give the Machines the control plane's version of Kubernetes, each time that it has finished an
                    upgrade. The template must then name none.
                  type: boolean
                rollout:
                  description: >-
                    Which children get a new template when. Defaults to OneDomainAtATime with
                    followControlPlaneVersion, and otherwise to AllAtOnce.
                  type: string
                  enum: [AllAtOnce, OneDomainAtATime]
                template:
                  description: The object to keep in each domain, without its replicas and its domain.
                  type: object
                  required: [apiVersion, kind, spec]
                  properties:
                    apiVersion:
                      description: apps/v1 for a Deployment; a served version of Cluster API for a MachineDeployment.
                      type: string
                      enum: [apps/v1, cluster.x-k8s.io/v1beta1, cluster.x-k8s.io/v1beta2]
                    kind:
                      description: The children's kind. It cannot be changed.
                      type: string
                      enum: [Deployment, MachineDeployment]
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: cannot be changed; create another ZonalPool
                    metadata:
                      description: Labels and annotations for each child. Other fields are ignored.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        labels: {type: object, additionalProperties: {type: string}}
                        annotations: {type: object, additionalProperties: {type: string}}
                    spec:
                      description: The spec of each child. Its selector and clusterName may be left out.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
            status:
              description: What the children report.
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                desiredReplicas: {description: The spec's replicas in that generation., type: integer, format: int32}
                replicas: {description: The pods or Machines of all children., type: integer, format: int32}
                readyReplicas: {description: Those of them that are ready., type: integer, format: int32}
                selector: {description: The label selector of those pods or Machines., type: string}
                spread: {description: "Ready and desired replicas by domain, such as a=2/2 b=1/2.", type: string}
                domains:
                  description: One entry for each child that is wanted or still exists.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {description: The failure domain., type: string}
                      child: {description: The name of its child., type: string}
                      state:
                        description: Open, Cordoned, Vanished, Drained, Out, Abandoned or Probing.
                        type: string
                      vanishedSince:
                        description: Since when the Cluster has not published the domain.
                        type: string
                        format: date-time
                      outSince:
                        description: Since when the other domains have been making up for its outage.
                        type: string
                        format: date-time
                      desiredReplicas: {description: What the child should run., type: integer, format: int32}
                      replicas: {description: What the child runs., type: integer, format: int32}
                      readyReplicas: {description: Those of them that are ready., type: integer, format: int32}
                      childUID: {description: Tells the child from another object of its name., type: string}
                      childGeneration:
                        description: The child's generation when it last matched the template. Another shows an edit.
                        type: integer
                        format: int64
                conditions:
                  description: >-
                    Reconciled is True when the children's specs are what the pool asks for, and nothing holds them
                    back. Ready is True when they have rolled out, and every replica outside an outage is available.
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
