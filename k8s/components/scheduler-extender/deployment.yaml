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
            - {name: ZONEWARDEN_SCHEDULER_PORT, value: "9444"}
            - {name: ZONEWARDEN_SCHEDULER_CERT_DIR, value: /etc/zonewarden/scheduler-tls}
            - {name: ZONEWARDEN_SCHEDULER_CLIENT_CA_FILE, value: /etc/zonewarden/scheduler-client-ca/ca.crt}
          ports:
            - {name: scheduler, containerPort: 9444}
          volumeMounts:
            - {name: scheduler-tls, mountPath: /etc/zonewarden/scheduler-tls, readOnly: true}
            - {name: scheduler-client-ca, mountPath: /etc/zonewarden/scheduler-client-ca, readOnly: true}
      volumes:
        - name: scheduler-tls
          secret: {secretName: zonewarden-scheduler-tls}
        - name: scheduler-client-ca
          configMap: {name: zonewarden-scheduler-client-ca}
