apiVersion: v1
kind: ServiceAccount
metadata:
  name: zonewarden
  namespace: zonewarden-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonewarden
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments]
    verbs: [get, list, watch]
  # Failure domains, and the SufficientNodes condition.
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters/status]
    verbs: [patch]
  # patch: late placement, and marks for a balanced scale-down. delete: rebalancing.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinesets]
    verbs: [get, list]
  # Any provider's InfraClusters and InfraMachines. One that uses another group needs a rule like this.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: ["*"]
    verbs: [get, list, watch]
  # A provider's CRD names the version to read.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  # patch: the owner reference that takes a policy along with its Cluster. We never delete a policy, but the
  # admission plugin OwnerReferencesPermissionEnforcement asks for that verb too.
  - apiGroups: [zonewarden.io]
    resources: [placementpolicies]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [zonewarden.io]
    resources: [placementpolicies/status]
    verbs: [patch]
  # Pod security labels.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # The caBundle of our own registrations.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [zonewarden]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: zonewarden
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zonewarden}
subjects:
  - {kind: ServiceAccount, name: zonewarden, namespace: zonewarden-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: zonewarden
  namespace: zonewarden-system
rules:
  # The reservation ledgers, back-offs and rebalancing records.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update, delete]
  # RBAC cannot narrow create by name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [zonewarden-certificates]
    verbs: [get, list, watch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [zonewarden-leader]
    verbs: [get, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: zonewarden
  namespace: zonewarden-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: zonewarden}
subjects:
  - {kind: ServiceAccount, name: zonewarden, namespace: zonewarden-system}
