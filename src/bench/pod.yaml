# A pod as a ReplicaSet creates it. It meets the restricted standard.
apiVersion: v1
kind: Pod
metadata:
  generateName: checkout-7d9c5b6f8-
  labels: {app.kubernetes.io/name: checkout, app.kubernetes.io/version: 4.12.0, pod-template-hash: 7d9c5b6f8}
  annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9102"}
spec:
  serviceAccountName: checkout
  securityContext:
    runAsNonRoot: true
    fsGroup: 10001
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: app
      image: registry.example.com/shop/checkout:4.12.0
      args: [--listen=:8080, --config=/etc/checkout/config.yaml]
      ports: [{name: http, containerPort: 8080}]
      env: &env
        - {name: LOG_LEVEL, value: info}
        - {name: REGION, value: eu-west-1}
        - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://collector.observability:4317"}
        - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
        - {name: DATABASE_URL, valueFrom: {secretKeyRef: {name: checkout, key: database-url}}}
      resources: &resources
        requests: {cpu: 100m, memory: 128Mi}
        limits: {memory: 256Mi}
      readinessProbe: {httpGet: {path: /ready, port: http}}
      livenessProbe: {httpGet: {path: /live, port: http}}
      volumeMounts: &mounts
        - {name: config, mountPath: /etc/checkout}
        - {name: scratch, mountPath: /tmp}
      securityContext: &restricted
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
    - name: proxy
      image: registry.example.com/mesh/proxy:1.31.2
      ports: [{name: proxy, containerPort: 15001}]
      env: *env
      resources: *resources
      volumeMounts: *mounts
      securityContext: *restricted
    - name: exporter
      image: registry.example.com/metrics/exporter:0.27.1
      ports: [{name: metrics, containerPort: 9102}]
      env: *env
      resources: *resources
      volumeMounts: *mounts
      securityContext: *restricted
  volumes:
    - {name: config, configMap: {name: checkout}}
    - {name: scratch, emptyDir: {}}
