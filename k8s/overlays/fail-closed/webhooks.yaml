apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - {name: place.machines.zonewarden.io, failurePolicy: Fail}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - {name: machines.zonewarden.io, failurePolicy: Fail}
  - {name: clusters.zonewarden.io, failurePolicy: Fail}
