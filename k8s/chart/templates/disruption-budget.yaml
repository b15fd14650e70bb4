{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "zonewarden.selectorLabels" . | nindent 6 }}
