# For a workload cluster's `kube-scheduler --config`. Replace ADDRESS, NAMESPACE and CLUSTER.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection:
  kubeconfig: /etc/kubernetes/scheduler.conf
extenders:
  - urlPrefix: https://ADDRESS/scheduler/NAMESPACE/CLUSTER
    filterVerb: filter
    prioritizeVerb: prioritize
    weight: 1
    # With Zonewarden down, pods are scheduled without it.
    ignorable: true
    # While it hangs, each pod waits this long twice.
    httpTimeout: 1s
    # Sends names only. Set it to false if some Nodes have no Machine with a domain, so that their zone label is sent.
    nodeCacheCapable: true
    enableHTTPS: true
    tlsConfig:
      # Without caFile, kube-scheduler would trust any server.
      caFile: /etc/kubernetes/zonewarden/ca.crt
      certFile: /etc/kubernetes/zonewarden/tls.crt
      keyFile: /etc/kubernetes/zonewarden/tls.key
