package io.zonewarden.resilience.health;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.InProcess;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Two real API servers: a management cluster with the component workload-clusters, and a workload cluster. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WorkloadClustersIT {
    private final ControlPlane management = ControlPlane.shared();
    private final ControlPlane workload = management.own(ControlPlane.shared());
    private final String kubeconfig = Files.readString(workload.kubeconfig());
    private final Service service;

    WorkloadClustersIT() throws IOException {
        management.installClusterApi(ApiVersion.V1BETA2);
        service = new Installation(management, "workload-clusters")
                .serve(Map.of(
                        "ZONEWARDEN_WORKLOAD_INTERVAL", "1s",
                        // Beyond any wait of these tests: whatever a hanging cluster held up would fail them.
                        "ZONEWARDEN_WORKLOAD_TIMEOUT", "10m",
                        "ZONEWARDEN_NOT_READY_GRACE", "1s",
                        "ZONEWARDEN_BACKOFF_INITIAL", "1h"));
    }

    @AfterAll
    void stop() throws Exception {
        management.close();
    }

    @Test
    void survivesTheOutageOfAZone() {
        Tenant prod = tenant("prod");
        Capi.patchStatus(prod.api(), prod.object(), yaml("""
                conditions: [{type: Other, status: 'True', reason: R, message: m, lastTransitionTime: '2020-01-01T00:00:00Z'}]
                """));
        prod.kubeconfig(kubeconfig);
        prod.deployment(6);
        List<JsonNode> inB = IntStream.range(0, 6)
                .mapToObj(i -> join(prod, prod.machine("prod-" + i, "")))
                .filter(machine -> domain(machine).equals("b"))
                .toList();
        assertThat(inB).hasSize(2);
        prod.awaitCondition("True", "NodesAvailable", "6 of 6 desired workers available");
        assertThat(health("prod").orThrow()).startsWith("default/prod: healthy (NodesAvailable)");

        inB.forEach(machine -> setReady(machine, "Unknown"));
        prod.awaitCondition(
                "False",
                "NodesUnavailable",
                "b (0 of 2 available)",
                Key.of(inB.get(0)).name());
        eventually(() ->
                assertThat(service.metric("zonewarden_domain_out", "domain=b")).isEqualTo(1));

        inB.forEach(prod::delete);
        List<JsonNode> replacements = List.of(prod.machine("prod-6", ""), prod.machine("prod-7", ""));
        assertThat(replacements).map(WorkloadClustersIT::domain).containsExactlyInAnyOrder("a", "c");
        replacements.forEach(machine -> join(prod, machine));
        prod.awaitCondition("True", "NodesAvailable");

        assertThat(prod.nextDomain()).as("though no dead Machine is left there").isNotEqualTo("b");

        join(prod, prod.machine("prod-8", "b"));
        eventually(() -> assertThat(prod.events()).contains("Normal DomainBack"));
        eventually(() -> assertThat(prod.nextDomain()).isEqualTo("b"));
        assertThat(domain(prod.machine("prod-10", ""))).isEqualTo("b");
        assertThat(prod.events()).containsOnlyOnce("Warning NodesUnavailable", "Warning DomainOut");
        assertThat(Condition.find(prod.object(), "Other")).isPresent();
    }

    @Test
    void aNodesLabelTellsTheZoneOfAMachineThatWasThereFirst() {
        Tenant old = tenant("old");
        JsonNode policy = Capi.create(
                management.api(),
                yaml(
                        "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {namespace: default, name: old}, spec: {mode: Audit}}"));
        ObjectNode running = Capi.LATEST.worker(old.key(), "old-0", "old");
        running.withObject("/spec").put("providerID", "openstack:///0");
        JsonNode machine = join(old, Capi.create(management.api(), running));
        workload.kubectl("label", "node", "old-0", "topology.kubernetes.io/zone=b");
        workload.kubectl("cordon", "old-0");
        old.kubeconfig(kubeconfig);

        old.awaitCondition("False", "NodesUnavailable", "b (0 of 1 available)");
        assertThat(Json.parse(health("old", "-o", "json").out())
                        .at("/unavailableMachines/0/domain")
                        .asText())
                .isEqualTo("b");
        assertThat(stored(machine).zone()).as("in Audit mode").isEmpty();

        management.api().mergePatch(Capi.resourceOf(policy).at(old.key()), yaml("spec: {mode: NewPools}"));

        eventually(() ->
                assertThat(stored(machine).annotation(Marks.OBSERVED_ZONE)).isEqualTo("b"));
        assertThat(stored(machine).domain()).isEmpty();
    }

    @Test
    void failingToLookIsUnknown() throws IOException {
        Tenant blind = tenant("blind");
        blind.machine("blind-0", "a");
        blind.awaitCondition("Unknown", "NoKubeconfig", "default/blind-kubeconfig does not exist");
        Subprocess.Result result = health("blind");
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.out()).contains("unknown (NoKubeconfig)");

        blind.kubeconfig(kubeconfig.replace("user: {token:", "user: {exec: {command: absent}, token:"));
        blind.awaitCondition("Unknown", "KubeconfigRefused", "user.exec");

        workload.kubectl("create", "serviceaccount", "nobody");
        blind.kubeconfig(kubeconfig(
                workload.url(), workload.kubectl("create", "token", "nobody").strip()));
        blind.awaitCondition("Unknown", "Forbidden", "no permission to list nodes");

        blind.kubeconfig(kubeconfig("https://127.0.0.1:" + Subprocess.freePort(), "none"));
        blind.awaitCondition("Unknown", "Unreachable", "refused");
    }

    @Test
    void clustersThatHangDelayNeitherOthersNorAdmission() throws IOException {
        List<Tenant> hanging = new ArrayList<>();
        try (ServerSocket silent = new ServerSocket(0, 100, InetAddress.getLoopbackAddress())) {
            silent.setSoTimeout(60_000);
            for (int i = 0; i < 20; i++) {
                Key key = new Key("default", "hangs-" + i);
                new Tenant(management.api(), Capi.LATEST, key)
                        .kubeconfig(kubeconfig("https://127.0.0.1:" + silent.getLocalPort(), "none"));
                hanging.add(tenant(key.name()));
            }
            for (int i = 0; i < hanging.size(); i++) {
                management.own(silent.accept());
            }
            Tenant lively = tenant("lively");
            lively.kubeconfig(kubeconfig);

            assertThat(domain(join(lively, lively.machine("lively-0", "")))).isEqualTo("a");
            lively.awaitCondition("True", "NodesAvailable");
            hanging.forEach(tenant -> tenant.delete(tenant.object()));
        }
    }

    @Test
    void theCommandCountsNoCordonedNodeAndChecksNoPausedCluster() {
        Tenant small = tenant("small");
        small.kubeconfig(kubeconfig);
        join(small, small.machine("small-0", "a"));
        workload.kubectl("cordon", "small-0");

        Subprocess.Result result = health("small", "-o", "json");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(Json.parse(result.out()).path("workers"))
                .isEqualTo(yaml("{desired: 1, registered: 1, available: 0}"));
        assertThat(Json.parse(result.out()).at("/unavailableMachines/0"))
                .isEqualTo(yaml("{name: small-0, domain: a, trouble: Node cordoned}"));

        small.awaitCondition("False", "NodesUnavailable");
        small.api().mergePatch(Capi.LATEST.resource("clusters").at(small.key()), yaml("spec: {paused: true}"));
        eventually(() -> assertThat(service.metric("zonewarden_cluster_health", "cluster=small"))
                .isZero());
        assertThat(health("small"))
                .returns(2, Subprocess.Result::exitCode)
                .extracting(Subprocess.Result::out)
                .asString()
                .contains("paused");
    }

    @Test
    void theCommandChecksAGardenerNamespace() {
        Prerequisites.findOutsideData("gardener/machinedeployments.yaml")
                .ifPresentOrElse(
                        crd -> management.kubectl("create", "-f", crd.toString()),
                        () -> management.apply(
                                List.of(SmallCrds.crd("machine.sapcloud.io", "v1alpha1", "MachineDeployment"))));
        management.awaitCrds();
        JsonNode deployment = Capi.create(management.api(), yaml("""
                apiVersion: machine.sapcloud.io/v1alpha1
                kind: MachineDeployment
                metadata: {namespace: default, name: z1}
                spec: {replicas: 1, template: {}}
                status: {observedGeneration: 1, availableReplicas: 1, conditions: [{type: Available, status: 'True'}]}
                """));
        // No other test puts Nodes in the management cluster, so it stands in for the shoot.
        Capi.create(management.api(), Fixtures.node("shoot-0", "True"));
        String[] arguments = {
            "--gardener", "--workload-kubeconfig", management.kubeconfig().toString()
        };

        assertThat(health(arguments).orThrow()).contains("default: healthy", "1 of 1 desired");

        Capi.patchStatus(
                management.api(),
                deployment,
                yaml("failedMachines: [{name: m, lastOperation: {description: no quota}}]"));
        Subprocess.Result result = health(arguments);
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.out()).contains("the Machine m failed: no quota");
    }

    private Machine stored(JsonNode machine) {
        return Machine.of(management
                .api()
                .get(Capi.resourceOf(machine).at(Key.of(machine)))
                .orElseThrow());
    }

    private Tenant tenant(String name) {
        return Tenant.create(management.api(), Capi.LATEST, name);
    }

    private String kubeconfig(String server, String token) throws IOException {
        return Files.readString(workload.kubeconfig(server, token, "default"));
    }

    private JsonNode join(Tenant tenant, JsonNode machine) {
        Capi.create(workload.api(), Fixtures.node(Key.of(machine).name(), "True"));
        tenant.join(machine);
        return machine;
    }

    private void setReady(JsonNode machine, String status) {
        JsonNode node = Fixtures.node(Key.of(machine).name(), status);
        workload.api().mergePatch(Resource.NODES.at(Key.of(node), "status"), node);
    }

    private Subprocess.Result health(String... arguments) {
        return InProcess.run(
                management,
                Stream.concat(Stream.of("health"), Stream.of(arguments)).toArray(String[]::new));
    }

    private static String domain(JsonNode machine) {
        return Json.text(machine.at("/spec/failureDomain"));
    }
}
