apiVersion: apps/v1
kind: Deployment
metadata:
  name: zonewarden
  namespace: zonewarden-system
spec:
  template:
    spec:
      containers:
        - name: zonewarden
          env:
            - {name: ZONEWARDEN_WEBHOOK_PORT, value: "10250"}
          ports:
            - {containerPort: 9443, $patch: delete}
            - {name: webhook, containerPort: 10250}
