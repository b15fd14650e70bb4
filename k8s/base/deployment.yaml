apiVersion: apps/v1
kind: Deployment
metadata:
  name: zonewarden
  namespace: zonewarden-system
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: zonewarden
  template:
    metadata:
      labels:
        app.kubernetes.io/name: zonewarden
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        prometheus.io/path: /metrics
        # The autoscaler would keep a node for our emptyDir. It still obeys the PodDisruptionBudget.
        cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
        # For ZONEWARDEN_NAME. references.yaml makes it follow a namePrefix.
        zonewarden.io/name: zonewarden
    spec:
      serviceAccountName: zonewarden
      # A Service named zonewarden would otherwise fill the environment with ZONEWARDEN_* variables.
      enableServiceLinks: false
      priorityClassName: system-cluster-critical
      # Above the 5 seconds of draining plus the 15 that requests in flight get.
      terminationGracePeriodSeconds: 30
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
        # A Node counts as dead after 50 seconds, and by default its pods then wait for five minutes.
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 5}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: zonewarden
        # Not a requirement, which would keep a replica off Nodes without the label, or wait for a zone that is lost.
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: zonewarden
      # The image has a numeric user. OpenShift assigns its own, and would refuse one named here.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: zonewarden
          image: zonewarden:0.1.0
          args: [serve]
          env:
            - name: ZONEWARDEN_PLACEMENT_MODE
              value: NewPools
            - name: ZONEWARDEN_NAME
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['zonewarden.io/name']"}
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: metrics, containerPort: 8080}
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
          # docs/performance.md has the measurements behind these. They fit either image.
          resources:
            requests: {cpu: 100m, memory: 320Mi}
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
---
apiVersion: v1
kind: Service
metadata:
  name: zonewarden
  namespace: zonewarden-system
spec:
  selector:
    app.kubernetes.io/name: zonewarden
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: zonewarden
  namespace: zonewarden-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: zonewarden
