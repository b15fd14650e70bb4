# Its spec repeats that of placementpolicies.yaml, after the selectors and the priority. A test keeps the two the same.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fleetpolicies.zonewarden.io
  labels:
    # clusterctl move copies every FleetPolicy that the target lacks, and leaves them at the source too.
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move: ""
spec:
  group: zonewarden.io
  scope: Cluster
  names:
    kind: FleetPolicy
    listKind: FleetPolicyList
    plural: fleetpolicies
    singular: fleetpolicy
    categories: [zonewarden]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Priority, type: integer, jsonPath: .spec.priority}
        - {name: Clusters, type: integer, jsonPath: .status.selectedClusters}
        - {name: Draining, type: integer, jsonPath: .status.drainingClusters}
        - {name: Cordoned, type: string, jsonPath: .status.cordoned}
        - {name: Drain, type: string, jsonPath: .status.drain}
        - {name: Until, type: string, jsonPath: .status.until}
        - {name: Backed-off, type: string, jsonPath: .status.backedOff}
        - {name: Out, type: string, jsonPath: .status.out}
        - {name: Valid, type: string, jsonPath: '.status.conditions[?(@.type=="Valid")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            Defaults and cordons for the Clusters that it selects. For each field a Cluster's own PlacementPolicy wins, then
            the FleetPolicy of highest priority, then the first by name. A cordon or drain holds if any of them asks for it.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What the operator asks of placement.
              type: object
              properties:
                clusterSelector:
                  description: Selects Clusters by their labels. Absent or empty, it selects all.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties: {type: string}
                    matchExpressions:
                      type: array
                      maxItems: 100
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string, minLength: 1}
                          operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                          values: {type: array, items: {type: string}}
                        x-kubernetes-validations:
                          - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                            message: give values for In and NotIn, and none for Exists and DoesNotExist
                namespaceSelector:
                  description: Selects Clusters by their namespace's labels. Absent or empty, it selects all.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties: {type: string}
                    matchExpressions:
                      type: array
                      maxItems: 100
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string, minLength: 1}
                          operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                          values: {type: array, items: {type: string}}
                        x-kubernetes-validations:
                          - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                            message: give values for In and NotIn, and none for Exists and DoesNotExist
                priority:
                  description: Of two FleetPolicies that state a field, the higher wins. Defaults to 0.
                  type: integer
                  format: int32
                mode:
                  description: >-
                    Assign sets failure domains. NewPools does too, but leaves alone a pool that was there
                    first. Audit decides and reports, and changes and denies nothing. "Off", in quotes,
                    does nothing. It beats ZONEWARDEN_PLACEMENT_MODE; a Machine's annotation zonewarden.io/mode beats both.
                  type: string
                  enum: [Assign, NewPools, Audit, "Off"]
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
                      drain:
                        description: A cordon, and the workers that are here are moved out, each replacement first.
                        type: boolean
                      shift:
                        description: The domain is treated as out, though its Nodes are Ready. They are cordoned, their workers are replaced and kept, and their pods are moved.
                        type: boolean
                      drill:
                        description: The shift is a drill's. The command drill sets this.
                        type: boolean
                      until:
                        description: The cordon, drain or shift ends by itself at this time, such as 2027-01-05T06:00:00Z.
                        type: string
                        format: date-time
                      reason:
                        description: Why the domain is cordoned, drained or shifted. It is shown in statuses and Events.
                        type: string
                        maxLength: 256
                      drainUntil:
                        description: The drain ends by itself at this time, and a cordon beside it stands.
                        type: string
                        format: date-time
                      drainReason:
                        description: Why the domain is drained, where a cordon beside it has a reason of its own.
                        type: string
                        maxLength: 256
                      shiftUntil:
                        description: The shift ends by itself at this time, and a cordon or drain beside it stands.
                        type: string
                        format: date-time
                      shiftReason:
                        description: Why the domain is shifted, where a cordon or drain beside it has a reason of its own.
                        type: string
                        maxLength: 256
                outage:
                  description: What to do when most of a domain's Nodes are down while another domain is well.
                  type: object
                  properties:
                    action:
                      description: >-
                        Report, the default, only tells. Hold also keeps health checks from deleting the domain's Machines.
                        Replace also has its workers replaced elsewhere until it is back, and tries failed launches elsewhere.
                      type: string
                      enum: [Report, Hold, Replace]
                    after:
                      description: How long a domain must be out before we act, and back before we undo it. Defaults to 2m.
                      type: string
                      maxLength: 32
                      pattern: '^([0-9]{1,6}(s|m|h))+$'
                    keepFor:
                      description: After this long a held Machine goes back to its health check, and a detached one is deleted. Defaults to 4h.
                      type: string
                      maxLength: 32
                      pattern: '^([0-9]{1,6}(s|m|h))+$'
                      x-kubernetes-validations:
                        - rule: self.matches('[1-9]')
                          message: must be above zero, or a Machine would be deleted as soon as it is detached
                    maxDetached:
                      description: The most Machines that may be detached at once. A number, or a share of the Cluster's desired workers, rounded up. Defaults to 50%.
                      x-kubernetes-int-or-string: true
                      minimum: 0
                      maximum: 1000000
                      maxLength: 7
                      pattern: '^([0-9]{1,6}|(100|[0-9]{1,2})%)$'
                    pods:
                      description: >-
                        Under Hold and Replace, Move, the default, moves pods off dead Nodes and takes those Nodes out of hard
                        spreads. Leave never connects to the workload cluster.
                      type: string
                      enum: [Move, Leave]
                    fence:
                      description: >-
                        When a pod that waits on a dead Node may start elsewhere. Safe, the default, needs the cloud's word that the
                        Node is off, or the deletion of its Machine. Always takes the outage for proof. Never leaves it to a person.
                      type: string
                      enum: [Safe, Never, Always]
                controlPlane:
                  description: >-
                    Steer gives a new control plane Machine another domain when the one that its provider asks for is
                    cordoned, backed off or out. Balance also has KubeadmControlPlane roll out, to even its members out or to leave a
                    drained domain. Keep does neither. Unset, it is Keep, except that Replace steers round a domain that is out.
                  type: string
                  enum: [Keep, Steer, Balance]
                scaleDown:
                  description: Balanced marks the Machines whose removal keeps a pool even. Default leaves it to Cluster API.
                  type: string
                  enum: [Default, Balanced]
                rebalance:
                  description: Replaces workers, where their replacements would even out the pool.
                  type: object
                  properties:
                    enabled:
                      description: Defaults to false.
                      type: boolean
                    strategy:
                      description: Delete, the default, deletes a worker first. Surge deletes it once its replacement is Ready.
                      type: string
                      enum: [Delete, Surge]
                    maxConcurrent:
                      description: The most Surge moves and drains at once in the Cluster. Defaults to 1.
                      type: integer
                      format: int32
                      minimum: 1
                      maximum: 1000
                    includeUnassigned:
                      description: Also moves running Machines that have no domain, where their zone is known, and always by Surge.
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
                  description: Names in spec.domains that no selected Cluster publishes.
                  type: array
                  items: {type: string}
                cordoned:
                  description: The cordoned domains, separated by commas.
                  type: string
                drain:
                  description: Each drained domain, with the workers that are left there.
                  type: string
                until:
                  description: When the first of the cordons and drains ends.
                  type: string
                backedOff:
                  description: The domains that new Machines avoid after failures, separated by commas.
                  type: string
                out:
                  description: The domains where most Nodes are down, separated by commas.
                  type: string
                selectedClusters:
                  description: The Clusters that it selects.
                  type: integer
                drainingClusters:
                  description: Those that still have workers to move out of a domain that it drains.
                  type: integer
                blockedClusters:
                  description: Those where the only workers left in such a domain cannot be moved.
                  type: integer
                conditions:
                  description: >-
                    Valid is False while no selected Cluster publishes a listed domain. Drained is there during a
                    drain, and True once no worker is left.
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
