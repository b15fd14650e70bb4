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
            - {name: ZONEWARDEN_CA_FILE, value: /etc/zonewarden/tls/ca.crt}
          volumeMounts:
            - {name: tls, mountPath: /etc/zonewarden/tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: zonewarden-tls}
