{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-workload-clusters
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
rules:
  # <cluster>-kubeconfig, by name: never list or watch.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
{{- if not (index .Values.components "no-workload-access") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-workload-clusters
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-workload-clusters}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $namespace }} }
{{- end }}
