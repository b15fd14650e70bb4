package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Zonewarden is removed in the wrong order, beside the real garbage collector. */
class RemovalIT {
    private static final Capi CAPI = Capi.LATEST;
    private static final String CHILDREN =
            "get deployments,machinedeployments -l zonewarden.io/pool -o custom-columns=:metadata.uid,:spec.replicas,:metadata.deletionTimestamp";

    @AutoClose
    private ControlPlane plane;

    private PoolBench bench;

    @BeforeEach
    void start() throws IOException {
        plane = ControlPlane.shared();
        plane.installClusterApi(CAPI.version());
        Installation installation = new Installation(plane, "zonal-pools");
        plane.startControllerManager("garbagecollector");
        bench = new PoolBench(plane, installation.serve(Map.of()), "default");
        bench.create(ZonalPools.ofDeployments("web", "domains: [a, b], replicas: 2"));
        eventually(() -> assertThat(bench.each(PoolBench.DEPLOYMENTS, "/metadata/ownerReferences/1/kind"))
                .containsExactly("Namespace", "Namespace"));
    }

    @Test
    void crdsThatGoWhileTheServiceRunsTakeNoChildAndEndNoOutage() {
        Machines machines = new Machines(plane.api(), CAPI);
        PoolObjects prod = new PoolObjects(
                CAPI, "prod", "{outage: {action: Replace, after: 1s}, domains: [{name: c, weight: 4}]}", "abc");
        PoolObjects.silence(prod.machines.get(1));
        prod.create(plane.api());
        eventually(() -> assertThat(machines.of(prod.key)).anyMatch(Machine::detached));
        machines.create(prod.worker("replacement"));
        bench.create(ZonalPools.ofMachines("p", "clusterName: prod, replicas: 6"));
        bench.awaitState("p", "DomainOut");
        String children = bench.kubectl(CHILDREN);

        bench.kubectl("delete crd placementpolicies.zonewarden.io");
        bench.awaitState("p", "CrdMissing");

        bench.kubectl("delete crd fleetpolicies.zonewarden.io zonalpools.zonewarden.io");

        assertThat(bench.kubectl(CHILDREN)).isEqualTo(children);
        assertThat(bench.kubectl("get deployments,machinedeployments -o json")).doesNotContain("ownerReferences");
        assertThat(machines.of(prod.key))
                .hasSize(4)
                .noneMatch(Machine::markedForDeletion)
                .anyMatch(Machine::detached);
    }

    @Test
    void aPoolThatIsForcedAwayAfterTheServiceLeavesItsDeployments() {
        String children = bench.kubectl(CHILDREN);
        bench.service().close();

        plane.kubectl("delete", "-k", "k8s", "--wait=false", "--ignore-not-found");
        eventually(() -> assertThat(new ZonalPool(bench.get(ZonalPool.RESOURCE, "web")).deleting())
                .isTrue());
        bench.patch(ZonalPool.RESOURCE, "web", "{metadata: {finalizers: null}}");

        eventually(() -> assertThat(bench.list(PoolBench.DEPLOYMENTS))
                .allMatch(child -> child.at("/metadata/ownerReferences").size() == 1));
        assertThat(bench.kubectl(CHILDREN)).isEqualTo(children);
    }
}
