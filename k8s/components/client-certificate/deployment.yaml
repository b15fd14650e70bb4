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
            - {name: ZONEWARDEN_CLIENT_CA_FILE, value: /etc/zonewarden/client-ca/ca.crt}
            - {name: ZONEWARDEN_CLIENT_NAMES, value: kube-apiserver}
          volumeMounts:
            - {name: client-ca, mountPath: /etc/zonewarden/client-ca, readOnly: true}
      volumes:
        - name: client-ca
          configMap: {name: zonewarden-client-ca}
