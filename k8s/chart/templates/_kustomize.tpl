{{/*
The chart has no manifests of its own: manifests/ links to the folders of k8s/, and these templates do the little
of kustomize that those folders use. They change their arguments, and print nothing.
*/}}

{{/* Applies the kustomization of the folder `path` to `objects`, a dict by kind and name. Bases are not followed. */}}
{{- define "zonewarden.kustomize" }}
  {{- $kustomization := .files.Get (printf "%s/kustomization.yaml" .path)
        | default (.files.Get (printf "%s/Kustomization" .path))
        | required (printf "%s has no kustomization: check the names under `components`" .path) | fromYaml }}
  {{- range $resource := $kustomization.resources }}
    {{- range regexSplit "(?m)^---$" ($.files.Get (printf "%s/%s" $.path $resource)) -1 }}
      {{- with fromYaml . }}{{ $_ := set $.objects (printf "%s/%s" .kind .metadata.name) . }}{{ end }}
    {{- end }}
  {{- end }}
  {{- range $entry := $kustomization.patches }}
    {{- range $text := regexSplit "(?m)^---$" ($entry.patch | default ($.files.Get (printf "%s/%v" $.path $entry.path))) -1 }}
      {{- with $patch := fromYaml $text }}
        {{- $target := $entry.target | default (dict "kind" $patch.kind "name" $patch.metadata.name) }}
        {{- range $id, $object := $.objects }}
          {{- if regexMatch (printf "^%s/%s$" $target.kind $target.name) $id }}
            {{- include "zonewarden.merge" (list $object (omit (deepCopy $patch) "apiVersion" "kind")) }}
          {{- end }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- range $labels := $kustomization.labels }}
    {{- range $.objects }}
      {{- include "zonewarden.merge" (list .metadata (dict "labels" (deepCopy $labels.pairs))) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* A strategic merge of (list object patch). Named items merge by name, and the patch's come first. */}}
{{- define "zonewarden.merge" }}
  {{- $object := first . }}
  {{- range $key, $new := last . }}
    {{- $old := get $object $key }}
    {{- if and (kindIs "map" $old) (kindIs "map" $new) }}
      {{- include "zonewarden.merge" (list $old $new) }}
    {{- else if and $old (has $key (list "containers" "env" "ports" "volumeMounts" "volumes" "webhooks")) }}
      {{- $untouched := dict }}
      {{- range $old }}{{ $_ := set $untouched .name . }}{{ end }}
      {{- $merged := list }}
      {{- range $new }}
        {{- $item := get $untouched .name | default dict }}
        {{- $_ := unset $untouched .name }}
        {{- if ne (get . "$patch") "delete" }}
          {{- include "zonewarden.merge" (list $item .) }}
          {{- $merged = append $merged $item }}
        {{- end }}
      {{- end }}
      {{- range $old }}{{ if hasKey $untouched .name }}{{ $merged = append $merged . }}{{ end }}{{ end }}
      {{- $_ := set $object $key $merged }}
    {{- else }}
      {{- $_ := set $object $key $new }}
    {{- end }}
  {{- end }}
{{- end }}
