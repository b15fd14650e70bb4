{{- if index .Values.components "cert-manager" }}
{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
# A long-lived CA signs the serving certificate, so that a renewal leaves the caBundle as it is. A self-signed
# certificate would change the caBundle at once, a minute before the kubelet hands the pods their new files.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-self-signed
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: zonewarden-ca
  secretName: zonewarden-ca
  duration: 43800h
  # With the same key, the renewed CA vouches for certificates from before its renewal.
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-ca
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  ca: {secretName: zonewarden-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  secretName: zonewarden-tls
  duration: 2160h
  dnsNames:
    - {{ $name }}.{{ $namespace }}.svc
    - {{ $name }}.{{ $namespace }}.svc.cluster.local
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {kind: Issuer, name: {{ $name }}-ca}
{{- end }}
