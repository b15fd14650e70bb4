{{/* Writes the values into (list deployment root). */}}
{{- define "zonewarden.configure" }}
  {{- $spec := (first .).spec }}
  {{- $values := (last .).Values }}
  {{- $pod := $spec.template.spec }}
  {{- $container := first $pod.containers }}
  {{- $_ := set $spec "replicas" $values.replicas }}

  {{- $image := printf "%s:%s" $values.image.repository ($values.image.tag | default (last .).Chart.AppVersion) }}
  {{- with $values.image.digest }}{{ $image = printf "%s@%s" $values.image.repository . }}{{ end }}
  {{- $_ := set $container "image" $image }}
  {{- with $values.image.pullPolicy }}{{ $_ := set $container "imagePullPolicy" . }}{{ end }}
  {{- with $values.resources }}{{ $_ := set $container "resources" . }}{{ end }}

  {{- $replaced := list }}
  {{- range $values.extraEnv }}{{ $replaced = append $replaced .name }}{{ end }}
  {{- $env := list }}
  {{- range $container.env }}
    {{- /* YAML reads a bare Off as false. */}}
    {{- if eq .name "ZONEWARDEN_PLACEMENT_MODE" }}{{ $_ := set . "value" ($values.mode | default "Off") }}{{ end }}
    {{- if not (has .name $replaced) }}{{ $env = append $env . }}{{ end }}
  {{- end }}
  {{- $_ := set $container "env" (concat $env ($values.extraEnv | default list)) }}

  {{- range $field := list "affinity" "imagePullSecrets" "nodeSelector" "priorityClassName" "tolerations" }}
    {{- with get $values $field }}{{ $_ := set $pod $field . }}{{ end }}
  {{- end }}
  {{- with $values.podAnnotations }}
    {{- include "zonewarden.merge" (list $spec.template.metadata (dict "annotations" .)) }}
  {{- end }}
{{- end }}
