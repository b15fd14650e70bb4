# The files beside this one add the webhooks. Each leaves out our own namespace and kube-system, so that we can
# never block our own start. The annotation stops AKS from adding to each selector, which the next apply would fight.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: zonewarden
  annotations:
    admissions.enforcer/disabled: "true"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zonewarden
  annotations:
    admissions.enforcer/disabled: "true"
