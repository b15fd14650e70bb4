# Scraping and alerts for the Prometheus Operator, whose CRDs must be installed. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - service-monitor.yaml
  - alerts.yaml
