# GKE admits a pod of a system priority class only where a quota covers that class. This one is not meant to limit.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: zonewarden
  namespace: zonewarden-system
spec:
  hard: {pods: 1G}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [system-cluster-critical]}
