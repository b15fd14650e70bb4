# Where a namespace has no enforce label, the API server's own plugin admits anything. We are the only guard there,
# so the pod webhooks fail closed.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - name: unlabelled.defaults.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /mutate/pods}
    failurePolicy: Fail
    timeoutSeconds: 5
    sideEffects: None
    reinvocationPolicy: IfNeeded
    matchConditions:
      # A call costs more than this test, so pods that lack nothing are not sent.
      - name: lacks-a-default
        expression: >-
          request.operation != 'CREATE' ||
          (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
            !c.?securityContext.?allowPrivilegeEscalation.hasValue() ||
            !('ALL' in c.?securityContext.?capabilities.?drop.orValue([])) ||
            !c.?securityContext.?seccompProfile.or(object.spec.?securityContext.?seccompProfile).hasValue() ||
            !c.?securityContext.?runAsNonRoot.or(object.spec.?securityContext.?runAsNonRoot).hasValue())
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
        - {key: zonewarden.io/pod-defaults, operator: NotIn, values: [enabled, disabled]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  - name: unlabelled.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/pods}
    failurePolicy: Fail
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
    matchConditions:
      # Other updates always pass. Leaving them out lets finalizers be removed while we are down.
      - name: new-container-or-image
        expression: >-
          oldObject == null || ['containers', 'initContainers', 'ephemeralContainers'].exists(list,
            object.spec[?list].orValue([]).map(c, c.?image.orValue('')) !=
            oldObject.spec[?list].orValue([]).map(c, c.?image.orValue('')))
  # Open, so that workloads can be repaired while we are down. Their pods are still guarded.
  - name: unlabelled.workloads.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/workloads}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates, replicationcontrollers], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, replicasets, statefulsets], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE]}
  # The webhooks above cover these namespaces too.
  - {name: warn.pods.zonewarden.io, $patch: delete}
  - {name: audit.pods.zonewarden.io, $patch: delete}
  - {name: warn.workloads.zonewarden.io, $patch: delete}
  - {name: audit.workloads.zonewarden.io, $patch: delete}
