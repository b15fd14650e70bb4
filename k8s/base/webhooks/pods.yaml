# Only labelled namespaces call us. These fail open, because the API server's own plugin enforces the same labels.
# A selector cannot say "or", so each label has its own webhook, and no namespace matches two for one request.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: zonewarden
webhooks:
  # A misspelt level means restricted. Reinvocation covers sidecars that later webhooks inject.
  - name: defaults.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /mutate/pods}
    failurePolicy: Ignore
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
        - {key: pod-security.kubernetes.io/enforce, operator: Exists}
        - {key: pod-security.kubernetes.io/enforce, operator: NotIn, values: [privileged, baseline]}
        - {key: zonewarden.io/pod-defaults, operator: NotIn, values: [enabled, disabled]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
  - name: enabled.defaults.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /mutate/pods}
    failurePolicy: Ignore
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
        - {key: zonewarden.io/pod-defaults, operator: In, values: [enabled]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
---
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
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
  - name: warn.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/pods}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/warn, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
  - name: audit.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/pods}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/warn, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/audit, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
  - name: workloads.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/workloads}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates, replicationcontrollers], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, replicasets, statefulsets], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE]}
  - name: warn.workloads.zonewarden.io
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
        - {key: pod-security.kubernetes.io/warn, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates, replicationcontrollers], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, replicasets, statefulsets], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE]}
  - name: audit.workloads.zonewarden.io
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
        - {key: pod-security.kubernetes.io/warn, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/audit, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates, replicationcontrollers], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, replicasets, statefulsets], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE]}
  - name: namespaces.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zonewarden, namespace: zonewarden-system, path: /validate/namespaces}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [zonewarden-system, kube-system, kube-public, kube-node-lease]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: labelled
        expression: >-
          object.metadata.?labels.orValue({}).exists(label,
            label.startsWith('pod-security.kubernetes.io/') || label == 'zonewarden.io/pod-defaults')
