# Warns of a misspelt domain. It never denies, so it fails open in every overlay.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - name: policies.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/policies}
    failurePolicy: Ignore
    # Short, since a cordon may be wanted most while we are down.
    timeoutSeconds: 2
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system]}
    rules:
      - apiGroups: [zonewarden.io]
        apiVersions: [v1alpha1]
        resources: [placementpolicies, fleetpolicies]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: spec-changed
        expression: oldObject == null || object.?spec != oldObject.?spec
