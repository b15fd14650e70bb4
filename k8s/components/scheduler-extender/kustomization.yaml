# The scheduler extender, on a port of its own. You create the Secret zonewarden-scheduler-tls and the ConfigMap
# zonewarden-scheduler-client-ca. kube-scheduler.yaml is for workload clusters, and is not applied here.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - service.yaml
patches:
  - path: deployment.yaml
