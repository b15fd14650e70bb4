apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: zonewarden
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: zonewarden
  endpoints:
    - port: metrics
      path: /metrics
      interval: 30s
      # Our label `namespace` is the Cluster's. Without this it becomes exported_namespace.
      honorLabels: true
