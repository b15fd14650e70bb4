apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - name: clusters.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/clusters}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system]}
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta1, v1beta2]
        resources: [clusters]
        operations: [CREATE, UPDATE]
