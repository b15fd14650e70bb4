{{- if .Values.components.drills }}
{{- $name := printf "%s-drill" (include "zonewarden.fullname" .) }}
{{- $namespace := include "zonewarden.namespace" . }}
{{- $drills := .Values.drills | default dict }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments, machinehealthchecks, machines, machinesets]
    verbs: [get, list]
  - apiGroups: [zonewarden.io]
    resources: [fleetpolicies]
    verbs: [list]
  # The shift.
  - apiGroups: [zonewarden.io]
    resources: [placementpolicies]
    verbs: [get, list, create, update]
  # The verdict.
  - apiGroups: [zonewarden.io]
    resources: [outages]
    verbs: [list, patch]
  # It watches the workloads itself, through <cluster>-kubeconfig.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }} }
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $namespace }} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [zonewarden-leader]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $namespace }} }
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  schedule: {{ $drills.schedule | default "0 10 * * 2" | quote }}
  concurrencyPolicy: Forbid
  # A drill that has missed its hour must not begin when nobody expects one.
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: {{ $name }}
          enableServiceLinks: false
          restartPolicy: Never
          {{- with .Values.imagePullSecrets }}
          imagePullSecrets:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: drill
              image: {{ include "zonewarden.image" . | quote }}
              args: {{ concat (list "drill" "--rotate" "--service-namespace=$(POD_NAMESPACE)") ($drills.args | default (list "--selector=zonewarden.io/drill=true")) | toJson }}
              env:
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef: {fieldPath: metadata.namespace}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: tmp
              emptyDir: {sizeLimit: 16Mi}
{{- end }}
