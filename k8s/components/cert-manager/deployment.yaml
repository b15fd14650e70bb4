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
            - {name: ZONEWARDEN_CERT_DIR, value: /etc/zonewarden/tls}
          volumeMounts:
            - {name: tls, mountPath: /etc/zonewarden/tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: zonewarden-tls}
