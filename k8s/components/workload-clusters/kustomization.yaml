# Judges health from each workload cluster's own Nodes, which it lists every 30 seconds.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: zonewarden
        namespace: zonewarden-system
      spec:
        template:
          spec:
            containers:
              - name: zonewarden
                env:
                  - name: ZONEWARDEN_WORKLOAD_CLUSTERS
                    value: "true"
