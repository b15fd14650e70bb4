{{- if and (get .Values.components "cert-manager") (get .Values.components "own-certificate") }}
  {{- fail "components.cert-manager and components.own-certificate both supply the certificate: choose one" }}
{{- end }}

{{- $folders := list "base" }}
{{- if .Values.crds }}{{ $folders = prepend $folders "crds" }}{{ end }}
{{- range $name, $on := .Values.components }}
  {{- if $on }}{{ $folders = append $folders (printf "components/%s" $name) }}{{ end }}
{{- end }}
{{- if .Values.failClosed }}{{ $folders = append $folders "overlays/fail-closed" }}{{ end }}

{{- $objects := dict }}
{{- range $folders }}
  {{- include "zonewarden.kustomize" (dict "files" $.Files "path" (printf "manifests/%s" .) "objects" $objects) }}
{{- end }}

{{- /* The release lives in its namespace, so it cannot own it. */}}
{{- $_ := unset $objects "Namespace/zonewarden-system" }}
{{- /* Replaced in JSON, where a namespace named 123 or yes stays a string. */}}
{{- $objects = toJson $objects | replace "zonewarden-system" .Release.Namespace | fromJson }}
{{- include "zonewarden.configure" (list (get $objects "Deployment/zonewarden") .) }}

{{- range $objects }}
  {{- if eq .kind "CustomResourceDefinition" }}
    {{- include "zonewarden.merge" (list .metadata (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) }}
  {{- end }}
---
{{ toYaml . }}
{{- end }}
