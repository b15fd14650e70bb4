# The front end of Kubernetes' guestbook, behind one Service. Its Redis is not included.
# The pool leaves out replicas: it starts with 3, and applying this file again does not undo a scale.
apiVersion: zonewarden.io/v1alpha1
kind: ZonalPool
metadata:
  name: frontend
spec:
  # The values of your Nodes' label topology.kubernetes.io/zone.
  domains: [a, b, c]
  template:
    apiVersion: apps/v1
    kind: Deployment
    spec:
      template:
        metadata:
          labels: {app: guestbook, tier: frontend}
        spec:
          containers:
            - name: frontend
              image: us-docker.pkg.dev/google-samples/containers/gke/gb-frontend:v5
              env:
                - {name: GET_HOSTS_FROM, value: dns}
              ports:
                - {name: http, containerPort: 80}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: frontend
spec:
  selector: {app: guestbook, tier: frontend}
  ports:
    - {name: http, port: 80, targetPort: http}
