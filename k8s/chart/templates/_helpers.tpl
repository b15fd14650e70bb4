{{/*
`helm upgrade --reuse-values` brings the values of an older chart, so every template allows for a missing value.
*/}}

{{- define "zonewarden.name" -}}
{{ .Values.nameOverride | default "zonewarden" }}
{{- end }}

{{/* A cluster has one install, so the release's name is no part of this. */}}
{{- define "zonewarden.fullname" -}}
{{ .Values.fullnameOverride | default (include "zonewarden.name" .) }}
{{- end }}

{{- define "zonewarden.namespace" -}}
{{ .Values.namespaceOverride | default .Release.Namespace }}
{{- end }}

{{/* A Deployment's selector cannot change, so nothing may be added here. */}}
{{- define "zonewarden.selectorLabels" -}}
app.kubernetes.io/name: {{ include "zonewarden.name" . | quote }}
{{- end }}

{{- define "zonewarden.labels" -}}
{{ merge (include "zonewarden.selectorLabels" . | fromYaml) (.Values.commonLabels | default dict) | toYaml }}
{{- end }}

{{- define "zonewarden.webhookAnnotations" -}}
# AKS would add to each namespaceSelector, and the next upgrade would conflict with it.
admissions.enforcer/disabled: "true"
{{- if index .Values.components "cert-manager" }}
cert-manager.io/inject-ca-from: {{ include "zonewarden.namespace" . }}/{{ include "zonewarden.fullname" . }}
{{- end }}
{{- end }}

{{- define "zonewarden.image" -}}
{{- $image := .Values.image }}
{{- if $image.digest }}
{{- $image.repository }}@{{ $image.digest }}
{{- else if has (kindOf $image.tag) (list "float64" "int64") }}
{{- /* Printed plainly, 20260101 would become 2.0260101e+07. */}}
{{- $image.repository }}:{{ toJson $image.tag }}
{{- else }}
{{- $image.repository }}:{{ $image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}

{{/* Empty for no class. */}}
{{- define "zonewarden.priorityClassName" -}}
{{- $class := .Values.priorityClassName }}
{{- if and (kindIs "string" $class) (ne $class "none") }}
{{- $class | default "system-cluster-critical" }}
{{- end }}
{{- end }}

{{/* The variables that the values ask for, as a map. extraEnv beats them. */}}
{{- define "zonewarden.variables" -}}
{{- $components := .Values.components -}}
# YAML reads a bare Off as false.
ZONEWARDEN_PLACEMENT_MODE: {{ .Values.mode | default "Off" | quote }}
{{- with .Values.webhookPort }}
ZONEWARDEN_WEBHOOK_PORT: {{ quote . }}
{{- end }}
{{- with .Values.metricsPort }}
ZONEWARDEN_METRICS_PORT: {{ quote . }}
{{- end }}
{{- if or (index $components "cert-manager") (index $components "own-certificate") }}
ZONEWARDEN_CERT_DIR: /etc/zonewarden/tls
{{- end }}
{{- if index $components "own-certificate" }}
ZONEWARDEN_CA_FILE: /etc/zonewarden/tls/ca.crt
{{- end }}
{{- if index $components "client-certificate" }}
ZONEWARDEN_CLIENT_CA_FILE: /etc/zonewarden/client-ca/ca.crt
ZONEWARDEN_CLIENT_NAMES: kube-apiserver
{{- end }}
{{- if index $components "pod-security-default" }}
ZONEWARDEN_POD_SECURITY_DEFAULT_ENFORCE: restricted
{{- end }}
{{- if index $components "scheduler-extender" }}
ZONEWARDEN_SCHEDULER_PORT: "9444"
ZONEWARDEN_SCHEDULER_CERT_DIR: /etc/zonewarden/scheduler-tls
ZONEWARDEN_SCHEDULER_CLIENT_CA_FILE: /etc/zonewarden/scheduler-client-ca/ca.crt
{{- end }}
{{- if index $components "workload-clusters" }}
ZONEWARDEN_WORKLOAD_CLUSTERS: "true"
{{- end }}
{{- if index $components "zonal-pools" }}
ZONEWARDEN_ZONAL_POOLS: "true"
{{- end }}
{{- end }}
