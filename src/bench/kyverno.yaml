# The restricted standard in Kyverno's own podSecurity rule.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: restricted}
spec:
  background: false
  rules:
    - name: restricted
      match:
        any: [{resources: {kinds: [Pod]}}]
      validate:
        failureAction: Enforce
        podSecurity: {level: restricted, version: latest}
---
apiVersion: v1
kind: Namespace
metadata: {name: kyverno}
---
# Held by another replica, so that the measured one only admits, and registers no webhooks of its own.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: kyverno, namespace: kyverno}
spec: {holderIdentity: another-replica, leaseDurationSeconds: 86400}
