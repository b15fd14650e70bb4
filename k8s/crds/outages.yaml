apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: outages.zonewarden.io
  labels:
    # clusterctl move looks only at kinds with this label, and takes each Outage along with the Cluster that owns it.
    clusterctl.cluster.x-k8s.io: ""
spec:
  group: zonewarden.io
  scope: Namespaced
  names:
    kind: Outage
    listKind: OutageList
    plural: outages
    singular: outage
    categories: [zonewarden]
  versions:
    # The status is no subresource, since clusterctl move would drop it.
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Cluster, type: string, jsonPath: .spec.clusterName}
        - {name: Domain, type: string, jsonPath: .spec.domain}
        - {name: Cause, type: string, jsonPath: .spec.cause}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Missing, type: integer, jsonPath: .status.workersMissing}
        - {name: Workloads-short, type: integer, jsonPath: .status.workloads.short}
        - {name: Since, type: date, jsonPath: .spec.since}
      schema:
        openAPIV3Schema:
          description: One loss of a failure domain by a Cluster. Only Zonewarden writes it.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What was lost, and when.
              type: object
              required: [clusterName, domain, since]
              properties:
                clusterName: {description: A Cluster in this namespace., type: string, maxLength: 253}
                domain: {description: One of its failure domains., type: string, maxLength: 256}
                cause: {description: What opened it., type: string, enum: [Detected, Shift, Drill]}
                since: {description: When most of the domain's Nodes had gone down., type: string, format: date-time}
            status:
              description: What has become of it.
              type: object
              properties:
                phase:
                  description: Recovering means that the domain works, and that Machines there are still held or detached.
                  type: string
                  enum: [Out, Recovering, Over]
                phaseSince: {description: When it entered that phase., type: string, format: date-time}
                back: {description: When the domain was last found to work., type: string, format: date-time}
                workersMissing: {description: How many workers its pools lack now., type: integer}
                shortSince: {description: When they began to lack them., type: string, format: date-time}
                shortFor: {description: How long they lacked workers before that., type: string, maxLength: 32}
                workloads:
                  description: What it does to applications. Absent unless a policy asks for pods to be looked after.
                  type: object
                  properties:
                    notLookedAfter: {description: Why the pods cannot be seen., type: string, maxLength: 1024}
                    short: {description: How many workloads lack pods now., type: integer}
                    podsLeft: {description: How many pods are still in a shifted domain., type: integer}
                    podsMissing: {description: How many pods they lack., type: integer}
                    shortSince: {description: When they began to lack them., type: string, format: date-time}
                    shortFor: {description: How long workloads were short before that., type: string, maxLength: 32}
                    affected:
                      description: The workloads that are short, and those that were.
                      type: array
                      maxItems: 50
                      items:
                        type: object
                        properties:
                          name: {description: "Its kind, namespace and name.", type: string, maxLength: 512}
                          ready: {description: How many of its pods serve., type: integer}
                          desired: {description: How many should., type: integer}
                          left: {description: How many are still in a shifted domain., type: integer}
                          lowest: {description: The fewest that were seen to serve., type: integer}
                          reason: {description: Why Zonewarden cannot help it., type: string, maxLength: 64}
                          message: {description: The cause and the remedy., type: string, maxLength: 512}
                shift:
                  description: There while a policy asks for a shift of the domain.
                  type: object
                  properties:
                    terms: {description: A digest that tells one shift from the next., type: string, maxLength: 64}
                    since: {description: When it began., type: string, format: date-time}
                    ended: {description: "An outage elsewhere, or a person, has ended it.", type: boolean}
                terms:
                  description: The policy's settings when it last asked Zonewarden to act.
                  type: object
                  properties:
                    action: {description: Hold or Replace., type: string, maxLength: 32}
                    after: {description: Its outage.after., type: string, maxLength: 32}
                    keepFor: {description: Its outage.keepFor., type: string, maxLength: 32}
                    policies:
                      description: The policies that applied.
                      type: array
                      maxItems: 100
                      items: {type: string, maxLength: 512}
                pools:
                  description: The pools that it hit.
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    properties:
                      name: {description: The pool's kind and name., type: string, maxLength: 512}
                      workers: {description: How many workers it desired., type: integer}
                originals:
                  description: The workers that died with the domain.
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    properties:
                      name: {description: The Machine's name., type: string, maxLength: 253}
                      pool: {description: Its pool., type: string, maxLength: 512}
                      state: {description: Where it is now., type: string, enum: [Down, Held, Detached, Returned, Deleted]}
                      left: {description: When its pool began to replace it., type: string, format: date-time}
                replacements:
                  description: The Machines that were created in their place.
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    properties:
                      name: {description: The Machine's name., type: string, maxLength: 253}
                      pool: {description: Its pool., type: string, maxLength: 512}
                timeline:
                  description: Its steps, oldest first. A long one keeps its first ten and its latest.
                  type: array
                  maxItems: 40
                  items:
                    type: object
                    properties:
                      time: {description: When it happened., type: string, format: date-time}
                      step: {description: What happened., type: string, maxLength: 64}
                      message: {description: The details., type: string, maxLength: 512}
