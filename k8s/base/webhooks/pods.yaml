apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - name: pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/pods}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system]}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
