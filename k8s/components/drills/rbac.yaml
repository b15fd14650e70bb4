apiVersion: v1
kind: ServiceAccount
metadata:
  name: zonewarden-drill
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonewarden-drill
  labels:
    app.kubernetes.io/name: zonewarden
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments, machinehealthchecks, machines, machinesets]
    verbs: [get, list]
  - apiGroups: [zonewarden.io]
    resources: [fleetpolicies]
    verbs: [list]
  # The shift.
  - apiGroups: [zonewarden.io]
    resources: [placementpolicies]
    verbs: [get, list, create, update]
  # The verdict.
  - apiGroups: [zonewarden.io]
    resources: [outages]
    verbs: [list, patch]
  # It watches the workloads itself, through <cluster>-kubeconfig.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: zonewarden-drill
  labels:
    app.kubernetes.io/name: zonewarden
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zonewarden-drill}
subjects:
  - {kind: ServiceAccount, name: zonewarden-drill, namespace: zonewarden-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: zonewarden-drill
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [zonewarden-leader]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: zonewarden-drill
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: zonewarden-drill}
subjects:
  - {kind: ServiceAccount, name: zonewarden-drill, namespace: zonewarden-system}
