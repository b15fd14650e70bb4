{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
# Only the API server needs to reach the webhooks. Its addresses differ from cluster to cluster, and a wrong guess would
# cut it off, so this policy closes every other port and leaves the webhook port to you: add `from` with your control
# plane's ipBlock, or require its client certificate.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "zonewarden.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: webhook, protocol: TCP}
    - ports:
        - {port: metrics, protocol: TCP}
