# These fail open: with us down, Cluster API must still be able to replace a broken Machine.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - name: place.machines.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /mutate/machines}
    failurePolicy: Ignore
    timeoutSeconds: 10
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system]}
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta1, v1beta2]
        resources: [machines]
        operations: [CREATE, UPDATE]
    matchConditions:
      # Of all updates, only one that blanks a domain that we assigned needs us.
      - name: create-or-blanked-domain
        expression: >-
          oldObject == null || (
            oldObject.?spec.?failureDomain.orValue('') != '' &&
            object.?spec.?failureDomain.orValue('') == '' &&
            'zonewarden.io/reservation' in oldObject.metadata.?annotations.orValue({}))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - name: machines.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/machines}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system]}
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta1, v1beta2]
        resources: [machines]
        operations: [CREATE]
    matchConditions:
      # An owned Machine is never denied, and a domain that we have just chosen needs no warning.
      - name: domain-chosen-by-others
        expression: >-
          object.?spec.?failureDomain.orValue('') != '' && !(
            object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false)) &&
            object.metadata.?annotations[?'zonewarden.io/reason'].orValue('').startsWith(object.spec.failureDomain + ': '))
