{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
  annotations:
    {{- include "zonewarden.webhookAnnotations" . | nindent 4 }}
# k8s/base/webhooks gives the reason for each selector and failure policy.
webhooks:
  - name: place.machines.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /mutate/machines}
    failurePolicy: {{ if .Values.failClosed }}Fail{{ else }}Ignore{{ end }}
    timeoutSeconds: 10
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system]}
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
  # A misspelt level means restricted. Reinvocation covers sidecars that later webhooks inject.
  - name: defaults.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /mutate/pods}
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
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: Exists}
        - {key: pod-security.kubernetes.io/enforce, operator: NotIn, values: [privileged, baseline]}
        - {key: zonewarden.io/pod-defaults, operator: NotIn, values: [enabled, disabled]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
  - name: enabled.defaults.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /mutate/pods}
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
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: zonewarden.io/pod-defaults, operator: In, values: [enabled]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
  {{- if index .Values.components "pod-security-default" }}
  - name: unlabelled.defaults.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /mutate/pods}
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
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
        - {key: zonewarden.io/pod-defaults, operator: NotIn, values: [enabled, disabled]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
  {{- end }}
