# A Service of its own, so that exposing it never exposes the webhooks. Make it a LoadBalancer, or put a gateway that
# passes TLS through before it: the client's certificate must reach the pod.
apiVersion: v1
kind: Service
metadata:
  name: zonewarden-scheduler
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
spec:
  selector:
    app.kubernetes.io/name: zonewarden
  ports:
    - {name: scheduler, port: 443, targetPort: scheduler}
---
# Open to any address, since every caller needs a certificate. Add `from` to narrow it to your workload clusters.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: zonewarden-scheduler
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: zonewarden
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: scheduler, protocol: TCP}
