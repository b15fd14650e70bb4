# The rules of docs/validation.md. These fail open: Cluster API writes these objects too, and must not wait for us.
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
  - name: machinedeployments.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/machinedeployments}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system]}
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta1, v1beta2]
        resources: [machinedeployments]
        operations: [CREATE, UPDATE]
    matchConditions:
      # The only rules are about failure domains, and about a selector that names another MachineDeployment.
      - name: names-a-domain-or-another-deployment
        expression: >-
          object.?spec.?template.?spec.?failureDomain.orValue('') != '' ||
          object.?spec.?template.?metadata.?annotations[?'zonewarden.io/domains'].hasValue() ||
          object.?spec.?selector.?matchLabels[?'cluster.x-k8s.io/deployment-name'].orValue(object.metadata.name) != object.metadata.name ||
          object.?spec.?selector.?matchExpressions.orValue([]).exists(e, e.key == 'cluster.x-k8s.io/deployment-name')
  - name: configmaps.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/configmaps}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system]}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE, UPDATE]
    objectSelector:
      matchLabels:
        zonewarden.io/cluster-spec: pharos
