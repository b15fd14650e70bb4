apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonewarden-workload-clusters
  labels:
    app.kubernetes.io/name: zonewarden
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
  labels:
    app.kubernetes.io/name: zonewarden
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zonewarden-workload-clusters}
subjects:
  - {kind: ServiceAccount, name: zonewarden, namespace: zonewarden-system}
