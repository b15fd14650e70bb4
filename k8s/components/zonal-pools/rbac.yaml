apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonewarden-zonal-pools
  labels:
    app.kubernetes.io/name: zonewarden
rules:
  # patch: the finalizer, clusterctl's label, and to remove the owner reference that earlier releases gave a pool. We
  # never delete a pool, but the admission plugin OwnerReferencesPermissionEnforcement asks for that verb too.
  - apiGroups: [zonewarden.io]
    resources: [zonalpools]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [zonewarden.io]
    resources: [zonalpools/status]
    verbs: [patch]
  # For blockOwnerDeletion, where the API server enforces permissions on owner references.
  - apiGroups: [zonewarden.io]
    resources: [zonalpools/finalizers]
    verbs: [update]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments]
    verbs: [get, list, watch, create, patch, delete]
  # May a pool's author create its children, and take over those that it adopts?
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: zonewarden-zonal-pools
  labels:
    app.kubernetes.io/name: zonewarden
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zonewarden-zonal-pools}
subjects:
  - {kind: ServiceAccount, name: zonewarden, namespace: zonewarden-system}
