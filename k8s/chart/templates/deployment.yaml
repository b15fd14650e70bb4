{{- $name := include "zonewarden.fullname" . }}
{{- $namespace := include "zonewarden.namespace" . }}
{{- $components := .Values.components }}
{{- $tls := or (index $components "cert-manager") (index $components "own-certificate") }}

{{- $variables := include "zonewarden.variables" . | fromYaml }}
{{- $extra := dict }}
{{- range .Values.extraEnv }}{{ $_ := set $extra .name .value }}{{ end }}

{{- /* A port follows its variable, whichever value set that. */}}
{{- $webhookPort := coalesce $extra.ZONEWARDEN_WEBHOOK_PORT $variables.ZONEWARDEN_WEBHOOK_PORT 9443 | int }}
{{- $metricsPort := coalesce $extra.ZONEWARDEN_METRICS_PORT $variables.ZONEWARDEN_METRICS_PORT 8080 | int }}
{{- $schedulerPort := coalesce $extra.ZONEWARDEN_SCHEDULER_PORT $variables.ZONEWARDEN_SCHEDULER_PORT | int }}
{{- if and .Values.hostNetwork (eq $webhookPort 10250) }}
  {{- fail "with hostNetwork, port 10250 is the kubelet's: choose another webhookPort" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "zonewarden.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if .Values.hostNetwork }}
    # Two replicas cannot share a node's ports, so an extra one might find no node.
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
    {{- else }}
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels:
      {{- include "zonewarden.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $labels := include "zonewarden.selectorLabels" . | fromYaml }}
        {{- merge $labels (.Values.podLabels | default dict) (.Values.commonLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        {{- $annotations := dict
              "prometheus.io/scrape" "true"
              "prometheus.io/port" (toString $metricsPort)
              "prometheus.io/path" "/metrics"
              "cluster-autoscaler.kubernetes.io/safe-to-evict" "true"
              "zonewarden.io/name" $name }}
        {{- mergeOverwrite $annotations (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      # A Service named zonewarden would otherwise fill the environment with ZONEWARDEN_* variables.
      enableServiceLinks: false
      {{- with include "zonewarden.priorityClassName" . }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      # Above the 5 seconds of draining plus the 15 that requests in flight get.
      terminationGracePeriodSeconds: 30
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      tolerations:
        {{- with .Values.tolerations }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
        # A Node counts as dead after 50 seconds, and by default its pods then wait for five minutes.
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 5}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}
        {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "zonewarden.selectorLabels" . | nindent 14 }}
        # Not a requirement, which would keep a replica off Nodes without the label, or wait for a zone that is lost.
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "zonewarden.selectorLabels" . | nindent 14 }}
      # The image has a numeric user. OpenShift assigns its own, and would refuse one named here.
      securityContext:
        {{- $restricted := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
        {{- mergeOverwrite $restricted (.Values.podSecurityContext | default dict) | toYaml | nindent 8 }}
      containers:
        - name: zonewarden
          image: {{ include "zonewarden.image" . | quote }}
          {{- with .Values.image.pullPolicy }}
          imagePullPolicy: {{ . }}
          {{- end }}
          args: [serve]
          env:
            {{- if not (hasKey $extra "ZONEWARDEN_NAME") }}
            - name: ZONEWARDEN_NAME
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['zonewarden.io/name']"}
            {{- end }}
            {{- range $variable, $value := $variables }}
            {{- if not (hasKey $extra $variable) }}
            - {name: {{ $variable }}, value: {{ quote $value }} }
            {{- end }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: webhook, containerPort: {{ $webhookPort }} }
            - {name: metrics, containerPort: {{ $metricsPort }} }
            {{- if $schedulerPort }}
            - {name: scheduler, containerPort: {{ $schedulerPort }} }
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            {{- with .Values.resources }}
            {{- toYaml . | nindent 12 }}
            {{- else }}
            requests: {cpu: 100m, memory: 320Mi}
            limits: {memory: 512Mi}
            {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $tls }}
            - {name: tls, mountPath: /etc/zonewarden/tls, readOnly: true}
            {{- end }}
            {{- if index $components "client-certificate" }}
            - {name: client-ca, mountPath: /etc/zonewarden/client-ca, readOnly: true}
            {{- end }}
            {{- if index $components "scheduler-extender" }}
            - {name: scheduler-tls, mountPath: /etc/zonewarden/scheduler-tls, readOnly: true}
            - {name: scheduler-client-ca, mountPath: /etc/zonewarden/scheduler-client-ca, readOnly: true}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
        {{- if $tls }}
        - name: tls
          secret: {secretName: zonewarden-tls}
        {{- end }}
        {{- if index $components "client-certificate" }}
        - name: client-ca
          configMap: {name: zonewarden-client-ca}
        {{- end }}
        {{- if index $components "scheduler-extender" }}
        - name: scheduler-tls
          secret: {secretName: zonewarden-scheduler-tls}
        - name: scheduler-client-ca
          configMap: {name: zonewarden-scheduler-client-ca}
        {{- end }}
