{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
  annotations:
    {{- include "zonewarden.webhookAnnotations" . | nindent 4 }}
# k8s/base/webhooks gives the reason for each selector and failure policy.
webhooks:
  - name: machines.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/machines}
    failurePolicy: {{ if .Values.failClosed }}Fail{{ else }}Ignore{{ end }}
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system]}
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
  - name: machinesets.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/machinesets}
    failurePolicy: Ignore
    # Each mark is a write that passes Cluster API's own webhooks.
    timeoutSeconds: 10
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system]}
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta1, v1beta2]
        resources: [machinesets, machinesets/scale]
        operations: [UPDATE]
    matchConditions:
      # A Scale leaves out replicas that are 0.
      - name: replicas-fall
        expression: object.?spec.?replicas.orValue(0) < oldObject.?spec.?replicas.orValue(0)
  - name: clusters.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/clusters}
    failurePolicy: {{ if .Values.failClosed }}Fail{{ else }}Ignore{{ end }}
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system]}
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta1, v1beta2]
        resources: [clusters]
        operations: [CREATE, UPDATE]
  - name: machinedeployments.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/machinedeployments}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system]}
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
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/configmaps}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system]}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE, UPDATE]
    objectSelector:
      matchLabels:
        zonewarden.io/cluster-spec: pharos
  - name: policies.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/policies}
    failurePolicy: Ignore
    # Short, since a cordon may be wanted most while we are down.
    timeoutSeconds: 2
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system]}
    rules:
      - apiGroups: [zonewarden.io]
        apiVersions: [v1alpha1]
        resources: [placementpolicies, fleetpolicies]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: spec-changed
        expression: oldObject == null || object.?spec != oldObject.?spec
  - name: namespaces.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/namespaces}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: labelled
        expression: >-
          object.metadata.?labels.orValue({}).exists(label,
            label.startsWith('pod-security.kubernetes.io/') || label == 'zonewarden.io/pod-defaults')
  - name: pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/pods}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
  - name: workloads.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/workloads}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates, replicationcontrollers], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, replicasets, statefulsets], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE]}
  {{- if index .Values.components "pod-security-default" }}
  - name: unlabelled.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/pods}
    failurePolicy: Fail
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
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
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/workloads}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates, replicationcontrollers], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, replicasets, statefulsets], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE]}
  {{- else }}
  - name: warn.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/pods}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/warn, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
  - name: audit.pods.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/pods}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/warn, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/audit, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
  - name: warn.workloads.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/workloads}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/warn, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates, replicationcontrollers], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, replicasets, statefulsets], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE]}
  - name: audit.workloads.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/workloads}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ quote $namespace }}, kube-system, kube-public, kube-node-lease]}
        - {key: pod-security.kubernetes.io/enforce, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/warn, operator: DoesNotExist}
        - {key: pod-security.kubernetes.io/audit, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates, replicationcontrollers], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, replicasets, statefulsets], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE]}
  {{- end }}
  {{- if index .Values.components "zonal-pools" }}
  # This is a check of permissions, so it fails closed and leaves out no namespace. Our own start needs no ZonalPool.
  - name: zonalpools.zonewarden.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $namespace }}, path: /validate/zonalpools}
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
  {{- end }}
