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
    # Metadata can be changed while the service is down. But a foreground deletion must show until the service has seen
    # it, or the pool's children would look orphaned.
    matchConditions:
      - name: spec-changes-or-foreground-deletion-ends
        expression: >-
          oldObject == null || object.spec != oldObject.spec || (
            'foregroundDeletion' in oldObject.metadata.?finalizers.orValue([]) &&
            !('foregroundDeletion' in object.metadata.?finalizers.orValue([])) &&
            'zonewarden.io/children' in object.metadata.?finalizers.orValue([]))
    rules:
      - apiGroups: [zonewarden.io]
        apiVersions: [v1alpha1]
        resources: [zonalpools]
        operations: [CREATE, UPDATE]
