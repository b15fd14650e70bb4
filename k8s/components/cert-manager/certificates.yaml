# A long-lived CA signs the serving certificate, so that a renewal leaves the caBundle as it is. A self-signed
# certificate would change the caBundle at once, a minute before the kubelet hands the pods their new files.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: zonewarden-self-signed
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: zonewarden-ca
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
spec:
  isCA: true
  commonName: zonewarden-ca
  secretName: zonewarden-ca
  duration: 43800h
  # With the same key, the renewed CA vouches for certificates from before its renewal.
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: zonewarden-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: zonewarden-ca
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
spec:
  ca: {secretName: zonewarden-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: zonewarden
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
spec:
  secretName: zonewarden-tls
  duration: 2160h
  dnsNames:
    - $(ZONEWARDEN_SERVICE).$(ZONEWARDEN_SERVICE_NAMESPACE).svc
    - $(ZONEWARDEN_SERVICE).$(ZONEWARDEN_SERVICE_NAMESPACE).svc.cluster.local
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {kind: Issuer, name: zonewarden-ca}
