{{- if index .Values.components "scheduler-extender" }}
{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
# A Service of its own, so that exposing it never exposes the webhooks. Make it a LoadBalancer, or put a gateway that
# passes TLS through before it: the client's certificate must reach the pod.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-scheduler
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "zonewarden.selectorLabels" . | nindent 4 }}
  ports:
    - {name: scheduler, port: 443, targetPort: scheduler}
---
# Open to any address, since every caller needs a certificate. Add `from` to narrow it to your workload clusters.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-scheduler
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
        - {port: scheduler, protocol: TCP}
{{- end }}
