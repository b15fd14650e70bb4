package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Yaml.yaml;

import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** One control plane for a class of tests, and a namespace for each test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PoolScenarios {
    @AutoClose
    ControlPlane plane;

    PoolBench bench;
    private Installation installation;
    private Service service;
    private int namespaces;

    abstract Capi capi();

    abstract String resyncPeriod();

    @BeforeAll
    void startControlPlane() throws IOException {
        plane = ControlPlane.shared();
        plane.installClusterApi(capi().version());
        installation = new Installation(plane, "zonal-pools");
        plane.startControllerManager("deployment", "replicaset", "garbagecollector", "horizontalpodautoscaling");
        serve();
    }

    @BeforeEach
    void createNamespace() {
        bench = new PoolBench(plane, service, "test-" + ++namespaces);
        plane.api().create(Resource.NAMESPACES, yaml("{metadata: {name: %s}}", bench.namespace()));
    }

    void whileTheServiceIsDown(Runnable action) {
        installation.kill(service);
        try {
            action.run();
        } finally {
            serve();
            bench = new PoolBench(plane, service, bench.namespace());
        }
    }

    private void serve() {
        // With that rule on, no test could make a child run away.
        service = installation.serve(Map.of(
                "ZONEWARDEN_RESYNC_PERIOD", resyncPeriod(), "ZONEWARDEN_RULES_OFF", "selector-other-deployment"));
    }
}
