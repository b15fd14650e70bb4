package io.zonewarden.cluster.capi;

/** Cluster API's well-known labels and annotations. */
public final class Names {
    public static final String CLUSTER_NAME = "cluster.x-k8s.io/cluster-name";
    public static final String CONTROL_PLANE = "cluster.x-k8s.io/control-plane";
    public static final String DEPLOYMENT_NAME = "cluster.x-k8s.io/deployment-name";
    public static final String POOL_NAME = "cluster.x-k8s.io/pool-name";
    public static final String PAUSED = "cluster.x-k8s.io/paused";
    public static final String DELETE_MACHINE = "cluster.x-k8s.io/delete-machine";

    public static final String SKIP_REMEDIATION = "cluster.x-k8s.io/skip-remediation";
    public static final String TEMPLATE_HASH = "machine-template-hash";

    public static final String AUTOSCALER_MIN = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
    public static final String AUTOSCALER_MAX = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

    private Names() {}
}
