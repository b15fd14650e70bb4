# A standalone Spark cluster. `kubectl scale zonalpool spark-worker --replicas=6` adds workers and restarts none.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spark-master
spec:
  replicas: 1
  # Two masters would not know of each other.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: spark, role: master}
  template:
    metadata:
      labels: {app: spark, role: master}
    spec:
      # The Service would otherwise set SPARK_MASTER_PORT to a URL, which Spark reads as a number.
      enableServiceLinks: false
      containers:
        - name: master
          image: apache/spark:4.0.1
          command: [/opt/spark/bin/spark-class, org.apache.spark.deploy.master.Master]
          ports:
            - {name: spark, containerPort: 7077}
            - {name: ui, containerPort: 8080}
          readinessProbe:
            tcpSocket: {port: spark}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: spark-master
spec:
  selector: {app: spark, role: master}
  ports:
    - {name: spark, port: 7077, targetPort: spark}
    - {name: ui, port: 8080, targetPort: ui}
---
apiVersion: zonewarden.io/v1alpha1
kind: ZonalPool
metadata:
  name: spark-worker
spec:
  # The values of your Nodes' label topology.kubernetes.io/zone.
  domains: [a, b, c]
  replicas: 3
  template:
    apiVersion: apps/v1
    kind: Deployment
    spec:
      template:
        metadata:
          labels: {app: spark, role: worker}
        spec:
          enableServiceLinks: false
          containers:
            - name: worker
              image: apache/spark:4.0.1
              command: [/opt/spark/bin/spark-class, org.apache.spark.deploy.worker.Worker]
              args: [--cores, "1", --memory, 1g, "spark://spark-master:7077"]
              resources:
                requests: {cpu: "1", memory: 2Gi}
