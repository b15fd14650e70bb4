{{- if index .Values.components "monitoring" }}
{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "zonewarden.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: metrics
      path: /metrics
      interval: 30s
      # Our label `namespace` is the Cluster's. Without this it becomes exported_namespace.
      honorLabels: true
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  {{- (.Files.Get "files/alerts.yaml" | fromYaml).spec | toYaml | nindent 2 }}
{{- end }}
