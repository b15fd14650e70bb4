{{- /* Helm never upgrades what is in a chart's crds/ folder, so these are templates. */}}
{{- if .Values.crds }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ $crd.metadata.name }}
  labels:
    {{- merge (include "zonewarden.labels" $ | fromYaml) ($crd.metadata.labels | default dict) | toYaml | nindent 4 }}
  annotations:
    # Deleting a CRD deletes its objects, which are the user's.
    helm.sh/resource-policy: keep
spec:
  {{- toYaml $crd.spec | nindent 2 }}
{{- end }}
{{- end }}
