apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  # This is a check of permissions, so it fails closed and leaves out no namespace. Our own start needs no ZonalPool.
  - name: zonalpools.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/zonalpools}
    failurePolicy: Fail
    timeoutSeconds: 5
    sideEffects: None
    # Finalizers and owner references can be changed while the service is down.
    matchConditions:
      - name: spec-changes
        expression: oldObject == null || object.spec != oldObject.spec
    rules:
      - apiGroups: [zonewarden.io]
        apiVersions: [v1alpha1]
        resources: [zonalpools]
        operations: [CREATE, UPDATE]
