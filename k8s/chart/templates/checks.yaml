{{- $known := list "cert-manager" "client-certificate" "drills" "monitoring" "no-workload-access" "own-certificate"
      "pod-security-default" "scheduler-extender" "workload-clusters" "zonal-pools" }}
{{- range $component, $on := .Values.components }}
  {{- if and $on (not (has $component $known)) }}
    {{- fail (printf "components.%s is unknown: use %s, or the values hostNetwork and webhookPort" $component (join ", " $known)) }}
  {{- end }}
{{- end }}
{{- if and (index .Values.components "cert-manager") (index .Values.components "own-certificate") }}
  {{- fail "components.cert-manager and components.own-certificate both supply the certificate: choose one" }}
{{- end }}
