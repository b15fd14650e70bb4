# Each Tuesday at ten, drills one domain of each Cluster that is labelled zonewarden.io/drill=true, one Cluster at a time.
# The job may get any Secret, for the kubeconfigs. See docs/maintenance.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
  - cron-job.yaml
