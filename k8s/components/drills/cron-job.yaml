apiVersion: batch/v1
kind: CronJob
metadata:
  name: zonewarden-drill
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
spec:
  schedule: 0 10 * * 2
  concurrencyPolicy: Forbid
  # A drill that has missed its hour must not begin when nobody expects one.
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: zonewarden-drill
          enableServiceLinks: false
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: drill
              image: zonewarden:0.1.0
              args: [drill, --rotate, "--service-namespace=$(POD_NAMESPACE)", --selector=zonewarden.io/drill=true]
              env:
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef: {fieldPath: metadata.namespace}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: tmp
              emptyDir: {sizeLimit: 16Mi}
