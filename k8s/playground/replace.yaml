# The tutorial applies this. A real Cluster would wait longer; the default is 2m.
apiVersion: zonewarden.io/v1alpha1
kind: PlacementPolicy
metadata:
  name: prod
spec:
  outage: {action: Replace, after: 3s}
