# No other level allows hostNetwork.
apiVersion: v1
kind: Namespace
metadata:
  name: zonewarden-system
  labels:
    pod-security.kubernetes.io/enforce: privileged
