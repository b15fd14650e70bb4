{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments, machinehealthchecks, machinesets]
    verbs: [get, list, watch]
  # Failure domains, and the SufficientNodes condition.
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters/status]
    verbs: [patch]
  # patch: late placement, observed zones, marks for a balanced scale-down, holds and detachments.
  # delete: rebalancing, drains and outages, and a change of owner under OwnerReferencesPermissionEnforcement.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [get, list, watch, patch, delete]
  # Any provider's InfraClusters and InfraMachines. One that uses another group needs a rule like this.
  - apiGroups: [infrastructure.cluster.x-k8s.io, vmware.infrastructure.cluster.x-k8s.io]
    resources: ["*"]
    verbs: [get, list, watch]
  # The control plane's version, before a move; and Rancher's InfraMachines.
  - apiGroups: [controlplane.cluster.x-k8s.io, rke-machine.cattle.io]
    resources: ["*"]
    verbs: [get]
  # controlPlane: Balance asks for a rollout.
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes]
    verbs: [patch]
  # An EKS control plane can be its Cluster's InfraCluster too.
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [awsmanagedcontrolplanes]
    verbs: [list, watch]
  - apiGroups: [rke.cattle.io]
    resources: [custommachines, rkeclusters, rkecontrolplanes]
    verbs: [get, list, watch]
  # A provider's CRD names the version to read. Our own show whether we are being uninstalled.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  # patch: to remove the owner reference that earlier releases gave a policy. We never delete a policy, but the
  # admission plugin OwnerReferencesPermissionEnforcement asks for that verb too.
  - apiGroups: [zonewarden.io]
    resources: [placementpolicies]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [zonewarden.io]
    resources: [fleetpolicies]
    verbs: [get, list, watch]
  - apiGroups: [zonewarden.io]
    resources: [placementpolicies/status, fleetpolicies/status]
    verbs: [patch]
  - apiGroups: [zonewarden.io]
    resources: [outages]
    verbs: [get, list, watch, create, patch, delete]
  # Pod security labels, and a FleetPolicy's namespaceSelector.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # The caBundle of our own registrations.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [{{ $name }}]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }} }
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $namespace }} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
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
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $namespace }} }
