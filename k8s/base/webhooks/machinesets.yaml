# Marks the Machines that a scale-down should take. It never denies, so it fails open in every overlay.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - name: machinesets.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/machinesets}
    failurePolicy: Ignore
    # Each mark is a write that passes Cluster API's own webhooks.
    timeoutSeconds: 10
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system]}
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta1, v1beta2]
        resources: [machinesets, machinesets/scale]
        operations: [UPDATE]
    matchConditions:
      # A Scale leaves out replicas that are 0.
      - name: replicas-fall
        expression: object.?spec.?replicas.orValue(0) < oldObject.?spec.?replicas.orValue(0)
