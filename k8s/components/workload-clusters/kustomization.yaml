# Judges health from each workload cluster's own Nodes. Off by default, since it lets the service get any Secret:
# RBAC cannot narrow a rule to names that end in -kubeconfig. docs/outages.md shows how to narrow it by namespace.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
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
