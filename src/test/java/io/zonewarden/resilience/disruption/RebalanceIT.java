package io.zonewarden.resilience.disruption;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.records.MoveFormat;
import io.zonewarden.cluster.state.RecordStore;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rebalancing on a real API server. The test replaces what is deleted, as a MachineSet would. */
@Tag("slow")
class RebalanceIT {
    private static final Capi CAPI = Capi.LATEST;
    private static final String CONTROL_PLANES = "controlplane.cluster.x-k8s.io";
    private static final String EAGER = "{rebalance: {enabled: true, minInterval: 0s}}";

    @AutoClose
    private static ControlPlane plane;

    private static Installation installation;
    private static Service service;
    private static Machines machines;

    @BeforeAll
    static void start() throws Exception {
        plane = ControlPlane.shared();
        plane.apply(List.of(
                SmallCrds.crd(SmallCrds.INFRASTRUCTURE, "v1beta2", "AWSMachineTemplate"),
                SmallCrds.crd(CONTROL_PLANES, "v1beta2", "HostedControlPlane"),
                SmallCrds.crd("example.com", "v1beta2", "ForeignControlPlane")));
        plane.installClusterApi(CAPI.version());
        installation = new Installation(plane);
        service = installation.serve(Map.of());
        machines = new Machines(plane.api(), CAPI);
    }

    @Test
    void fiveNoneFourConvergesInThreeMovesOneAtATime() {
        PoolObjects pool = new PoolObjects(CAPI, "outage", EAGER, "aaaaacccc");
        PoolObjects.annotate(pool.machines.get(0), Marks.STAY, "true");
        pool.create(plane.api());

        for (int move = 1; move <= 3; move++) {
            awaitDeletion(pool, move);
            assertThat(machines.create(pool.worker("outage-new" + move))).isEqualTo("b");
        }
        awaitState(pool, "idle");
        assertThat(machines.spread(pool.key)).isEqualTo("3/3/3");
        assertThat(machines.of(pool.key)).anyMatch(Machine::stays);
        assertThat(events(pool, "Rebalancing")).hasSize(3);
        assertThat(events(pool, "Rebalanced")).hasSize(3);

        plane.kubectl("delete", "cluster", "outage");
        eventually(() -> assertThat(plane.api().get(record(pool))).isEmpty());
        eventually(() -> assertThat(service.metrics()).doesNotContain("cluster=\"outage\""));
    }

    @Test
    void theIntervalHoldsForTheNextLeader() {
        PoolObjects pool = new PoolObjects(CAPI, "slow", "{rebalance: {enabled: true, minInterval: 1h}}", "aaaaaa")
                .create(plane.api());
        awaitDeletion(pool, 1);

        installation.kill(service);
        service = installation.serve(Map.of());
        machines.create(pool.worker("slow-new"));

        awaitState(pool, "waiting");
        assertThat(machines.spread(pool.key)).isEqualTo("5/1/0");
    }

    @Test
    void aMoveThatDoesNotHelpStopsItUntilItsRecordIsDeleted() {
        PoolObjects pool = new PoolObjects(CAPI, "futile", EAGER, "aaa").create(plane.api());
        awaitDeletion(pool, 1);
        machines.create(Capi.in("a", pool.worker("futile-new")));

        awaitState(pool, "stopped");
        assertThat(events(pool, "RebalanceStopped"))
                .singleElement()
                .asString()
                .contains("did not help (before: a=3; now: a=3)");
        assertThat(machines.of(pool.key)).hasSize(3);

        plane.kubectl(
                "delete", "configmap", MoveFormat.RECORDS.keyOf("", pool.key).name(), "-n", Installation.NAMESPACE);
        awaitDeletion(pool, 2);
    }

    @Test
    void aDamagedRecordCostsAWholeInterval() {
        PoolObjects pool = new PoolObjects(CAPI, "damaged", "{}", "aaa").create(plane.api());
        ObjectNode damaged = MoveFormat.RECORDS.configMap(
                Installation.NAMESPACE, Cluster.of(pool.cluster), LastMove.unknown(Instant.EPOCH));
        damaged.withObject("/data").put("at", "yesterday");
        plane.api().create(Resource.CONFIG_MAPS, damaged);
        plane.api().mergePatch(PlacementPolicy.RESOURCE.at(pool.key), yaml("{spec: {rebalance: {enabled: true}}}"));

        awaitState(pool, "waiting");
        assertThat(machines.of(pool.key)).hasSize(3);
    }

    @Test
    void ofTwoLeadersThatReadTheSameRecordOnlyOneCanStoreAMove() {
        Cluster cluster = Cluster.of(Capi.create(plane.api(), CAPI.cluster(new Key("default", "raced"), "a", "b")));
        ClusterRecord<LastMove> first = store(cluster, 1, Optional.empty());
        assertThatThrownBy(() -> store(cluster, 2, Optional.empty())).matches(RebalanceIT::isConflict);

        store(cluster, 3, Optional.of(first));
        assertThatThrownBy(() -> store(cluster, 4, Optional.of(first))).matches(RebalanceIT::isConflict);
        assertThatThrownBy(() -> new RecordStore(plane.api(), "default").delete(first))
                .matches(RebalanceIT::isConflict);
    }

    @Test
    void aRefusedDeletionIsReported() {
        plane.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: guard}
                spec:
                  matchConstraints:
                    resourceRules:
                      - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], resources: [machines], operations: [DELETE]}
                  validations: [{expression: "oldObject.spec.clusterName != 'guarded'", message: change freeze}]
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: guard}
                spec: {policyName: guard, validationActions: [Deny]}
                """);
        PoolObjects pool = new PoolObjects(CAPI, "guarded", "{}", "aaa").create(plane.api());
        eventually(() -> assertThat(plane.kubectlWithInput("", "delete", "machine", "guarded-a0", "--dry-run=server")
                        .exitCode())
                .isEqualTo(1));
        plane.api().mergePatch(PlacementPolicy.RESOURCE.at(pool.key), yaml("{spec: {rebalance: {enabled: true}}}"));

        eventually(() -> assertThat(events(pool, "RebalanceFailed"))
                .singleElement()
                .asString()
                .contains("change freeze"));
        assertThat(events(pool, "Rebalancing")).isEmpty();
        assertThat(machines.spread(pool.key)).isEqualTo("3/0/0");
    }

    @Test
    void anEvenPoolIsNeverTouched() {
        PoolObjects pool = new PoolObjects(CAPI, "even", EAGER, "aabc").create(plane.api());

        awaitState(pool, "idle");
        assertThat(machines.of(pool.key)).hasSize(4);
        assertThat(plane.api().get(record(pool))).isEmpty();
    }

    @Test
    void auditModeOnlyReports() {
        PoolObjects pool = new PoolObjects(CAPI, "audit", "{mode: Audit, rebalance: {enabled: true}}", "aaa");

        createAndAwaitRefusal(pool, "WouldRebalance", "Machine audit-a0 of MachineDeployment/audit from a to b");
    }

    @Test
    void aPinnedOrMissingTemplateHoldsThePool() {
        plane.apply("""
                apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
                kind: AWSMachineTemplate
                metadata: {name: pinned}
                spec: {template: {spec: {subnet: {id: subnet-1}}}}
                """);

        createAndAwaitRefusal(onAws("pinned"), "RebalanceHeld", "pins its zone with spec.template.spec.subnet");
        createAndAwaitRefusal(onAws("missing"), "RebalanceHeld", "AWSMachineTemplate missing does not exist");
    }

    @Test
    void aHostedControlPlaneHoldsThePoolUntilTheirVersionsAgree() {
        PoolObjects pool = under(CONTROL_PLANES, "HostedControlPlane", "hosted", "v1.34.1+k0s.0");
        createAndAwaitRefusal(pool, "RebalanceHeld", "version v1.33.4 and the control plane v1.34.1+k0s.0");

        plane.api()
                .mergePatch(
                        CAPI.resource("machinesets").at(pool.key),
                        yaml("{spec: {template: {spec: {version: v1.34.1}}}}"));
        Capi.patchStatus(plane.api(), pool.set, yaml("{observedGeneration: 2}"));

        awaitDeletion(pool, 1);
    }

    @Test
    void aHostedControlPlaneThatWeMayNotReadHoldsThePool() {
        createAndAwaitRefusal(
                under("example.com", "ForeignControlPlane", "foreign", "v1.33.4"),
                "RebalanceHeld",
                "may not read ForeignControlPlane foreign; grant get on that kind in the API group example.com");
    }

    @Test
    void nothingMovesWhileOurWebhookIsNotRegistered() {
        plane.kubectl("delete", "mutatingwebhookconfiguration", "zonewarden");
        PoolObjects pool = new PoolObjects(CAPI, "unhooked", EAGER, "aaa");
        try {
            createAndAwaitRefusal(pool, "RebalanceHeld", "our webhook for Machines is not registered");
        } finally {
            installation.register(service.url(), plane.certificate().certificate());
        }
    }

    private static ClusterRecord<LastMove> store(Cluster cluster, long second, Optional<ClusterRecord<LastMove>> read) {
        return new RecordStore(plane.api(), "default")
                .store(cluster, MoveFormat.RECORDS, LastMove.unknown(Instant.ofEpochSecond(second)), read);
    }

    private static boolean isConflict(Throwable failure) {
        return failure instanceof ApiException refusal && refusal.isConflict();
    }

    private static PoolObjects under(String group, String kind, String name, String version) {
        plane.apply(List.of(yaml(
                "{apiVersion: %s/v1beta2, kind: %s, metadata: {name: %s}, spec: {version: %s}}",
                group, kind, name, version)));
        PoolObjects pool = new PoolObjects(CAPI, name, EAGER, "aaa");
        pool.cluster
                .withObject("/spec")
                .set("controlPlaneRef", yaml("{apiGroup: %s, kind: %s, name: %s}", group, kind, name));
        pool.set.withObject("/spec/template/spec").put("version", "v1.33.4");
        return pool;
    }

    private static PoolObjects onAws(String name) {
        PoolObjects pool = new PoolObjects(CAPI, name, EAGER, "aaa");
        pool.set
                .withObject("/spec/template/spec")
                .set("infrastructureRef", CAPI.infrastructureRef("AWSMachineTemplate", name));
        return pool;
    }

    private static void createAndAwaitRefusal(PoolObjects pool, String reason, String message) {
        ObjectNode rebalance = (ObjectNode) pool.policy.at("/spec/rebalance");
        rebalance.put("enabled", false);
        pool.create(plane.api());
        // Enabled once the caches have the Machines, so that the first Event is the one that lasts.
        eventually(() -> assertThat(service.metric("zonewarden_machines", "cluster=" + pool.key.name()))
                .isEqualTo(3));
        plane.api().mergePatch(PlacementPolicy.RESOURCE.at(pool.key), yaml("{spec: {rebalance: {enabled: true}}}"));

        eventually(() -> assertThat(events(pool, reason)).anyMatch(said -> said.contains(message)));
        assertThat(machines.spread(pool.key)).isEqualTo("3/0/0");
    }

    private static void awaitDeletion(PoolObjects pool, int number) {
        eventually(() -> assertThat(events(pool, "Rebalancing")).hasSize(number));
        awaitState(pool, "moving");
        assertThat(machines.of(pool.key)).hasSize(pool.machines.size() - 1);
    }

    private static void awaitState(PoolObjects pool, String state) {
        eventually(() -> assertThat(
                        service.metric("zonewarden_rebalance_state", "cluster=" + pool.key.name(), "state=" + state))
                .isEqualTo(1));
    }

    private static Resource.Target record(PoolObjects pool) {
        return Resource.CONFIG_MAPS.at(MoveFormat.RECORDS.keyOf(Installation.NAMESPACE, pool.key));
    }

    private static List<String> events(PoolObjects pool, String reason) {
        Selection about =
                new Selection("default", "", "involvedObject.name=" + pool.key.name() + ",reason=" + reason, false);
        return plane.api().list(Resource.EVENTS, about, event -> Json.text(event, "message"));
    }
}
