# Kubeconfigs, to look after pods in an outage. RBAC cannot narrow a rule to names that end in -kubeconfig.
# The component no-workload-access takes the binding away.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonewarden-workload-clusters
rules:
  # <cluster>-kubeconfig, by name: never list or watch.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: zonewarden-workload-clusters
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zonewarden-workload-clusters}
subjects:
  - {kind: ServiceAccount, name: zonewarden, namespace: zonewarden-system}
