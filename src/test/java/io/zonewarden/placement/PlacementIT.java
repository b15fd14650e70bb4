package io.zonewarden.placement;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import io.zonewarden.testing.Subprocess;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The main job, through kubectl and a real API server, in both versions of Cluster API. */
@ParameterizedClass
@EnumSource(ApiVersion.class)
@Tag("slow")
class PlacementIT {
    private static ControlPlane plane;
    private static Service service;
    private static Capi capi;
    private static Machines machines;

    @Parameter
    ApiVersion version;

    @BeforeParameterizedClassInvocation
    static void start(ApiVersion version) throws Exception {
        plane = ControlPlane.shared();
        plane.apply(List.of(SmallCrds.crd(SmallCrds.INFRASTRUCTURE, version.version(), "AWSMachine")));
        plane.installClusterApi(version);
        service = new Installation(plane).serve(Map.of());
        capi = new Capi(version);
        machines = new Machines(plane.api(), capi);
    }

    @AfterParameterizedClassInvocation
    static void stop() throws Exception {
        if (plane != null) {
            plane.close();
        }
    }

    @Test
    void anOldPoolOfOneStaysWhereItIsWhenItsMachineIsReplaced() {
        PoolObjects pool = new PoolObjects(capi, "old", "{}", "");
        pool.machines.add(pool.worker("old-first"));
        pool.machines.get(0).withObject("/spec").put("providerID", "aws:///b/i-1");
        pool.create(plane.api());
        eventually(() -> assertThat(
                        plane.kubectl("get", "configmaps", "-A", "-l=zonewarden.io/pools", "-o=jsonpath={..pools}"))
                .contains("{\"MachineDeployment/old\":{\"spread\":false,\"zones\":[\"b\"]}}"));

        machines.of(pool.key).forEach(machines::delete);

        eventually(() -> assertThat(service.metric("zonewarden_machines", "cluster=old", "domain=b"))
                .isZero());
        assertThat(machines.create(pool.worker("old-second"))).isEmpty();
        assertThat(machines.create(capi.worker(pool.key, "old-other", "new-pool")))
                .isNotEmpty();
    }

    @Test
    void nineWorkersEndEvenAndExplainThemselves() {
        Key cluster = machines.cluster("nine", "a", "b", "c");
        plane.apply(IntStream.range(0, 9)
                .mapToObj(i -> capi.worker(cluster, "nine-" + i, "md"))
                .toList());

        assertThat(machines.spread(cluster)).isEqualTo("3/3/3");
        assertThat(machines.get(cluster.sibling("nine-2"))
                        .at("/metadata/annotations/zonewarden.io~1reason")
                        .asText())
                .isEqualTo("c: fewest Machines of this revision (revision a=1 b=1 c=0)");
        eventually(() -> assertThat(service.metric("zonewarden_machines", "cluster=nine", "domain=b"))
                .isEqualTo(3));
        assertThat(service.metric("zonewarden_placements_total", "cluster=nine", "result=assigned"))
                .isEqualTo(9);

        plane.kubectl("delete", "cluster", "nine");
        eventually(() -> assertThat(service.metrics()).doesNotContain("cluster=\"nine\""));
    }

    @Test
    void controlPlaneKeepsToItsDomains() {
        Key cluster = machines.cluster("five", "a", "b", "c!");
        plane.apply(IntStream.range(0, 5)
                .mapToObj(i -> capi.controlPlane(cluster, "five-" + i, "v1.33.0"))
                .toList());

        assertThat(machines.spread(cluster)).isEqualTo("3/2/0");
        eventually(() -> assertThat(service.metric("zonewarden_quorum_at_risk", "cluster=five"))
                .isEqualTo(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"v1.33.0", "v1.34.0"})
    void controlPlaneRolloutEndsInThreeDomains(String newVersion) {
        Key cluster = machines.cluster("roll-" + newVersion, "a", "b", "c");
        List<String> oldDomains = List.of("c", "a", "b");
        for (int i = 0; i < 3; i++) {
            machines.create(
                    Capi.in(oldDomains.get(i), capi.controlPlane(cluster, cluster.name() + "-" + i, "v1.33.0")));
        }
        for (int i = 0; i < 3; i++) {
            plane.apply(List.of(capi.controlPlane(cluster, cluster.name() + "-" + (3 + i), newVersion)));
            machines.delete(Machine.of(machines.get(cluster.sibling(cluster.name() + "-" + i))));
        }

        assertThat(machines.spread(cluster)).isEqualTo("1/1/1");
    }

    @Test
    void nextControlPlaneMachineGoesWhereNeitherRevisionIs() {
        Key cluster = machines.cluster("mixed", "a", "b", "c");
        plane.apply(List.of(
                Capi.in("a", capi.controlPlane(cluster, "mixed-0", "v1.33.0")),
                Capi.in("c", capi.controlPlane(cluster, "mixed-1", "v1.33.0")),
                Capi.in("c", capi.controlPlane(cluster, "mixed-2", "v1.34.0")),
                capi.controlPlane(cluster, "mixed-3", "v1.34.0")));

        assertThat(domainOf(cluster.sibling("mixed-3"))).isEqualTo("b");
    }

    @Test
    void smallDeploymentsSpreadOverTheCluster() {
        Key cluster = machines.cluster("small", "a", "b", "c");
        plane.apply(IntStream.range(0, 3)
                .mapToObj(i -> capi.worker(cluster, "small-" + i, "md-" + i))
                .toList());

        assertThat(machines.spread(cluster)).isEqualTo("1/1/1");
    }

    @Test
    void dryRunsReserveNothing() {
        Key cluster = machines.cluster("dry", "a", "b", "c");
        machines.create(capi.worker(cluster, "dry-first", "md"));
        for (int i = 0; i < 5; i++) {
            String manifest = capi.worker(cluster, "dry-" + i, "md").toString();
            assertThat(plane.kubectlWithInput(
                                    manifest, "apply", "--dry-run=server", "-f-", "-ojsonpath={.spec.failureDomain}")
                            .orThrow())
                    .isEqualTo("b");
        }

        assertThat(machines.create(capi.worker(cluster, "dry-real", "md"))).isEqualTo("b");
    }

    @Test
    void leavesAloneWhatIsNotItsToPlace() {
        Key cluster = machines.cluster("alone", "a", "b", "c");
        Key paused = machines.cluster("paused", "a", "b", "c");
        plane.kubectl("annotate", "cluster", "paused", Names.PAUSED + "=");
        eventually(() -> assertThat(plane.kubectlWithInput(
                                capi.machine(paused, "probe").toString(), "apply", "--dry-run=server", "-f-", "-oyaml")
                        .orThrow())
                .doesNotContain(Marks.REASON));
        ObjectNode running = capi.machine(cluster, "running");
        running.withObject("/spec").put("providerID", "docker:////running");
        List<ObjectNode> untouched = List.of(
                Capi.in("c", capi.machine(cluster, "given")),
                running,
                capi.ownedBy("MachinePool", "pool", "1", capi.machine(cluster, "pooled")),
                Capi.in("gone", capi.machine(paused, "moved")),
                capi.machine(paused, "of-paused"),
                capi.machine(cluster.sibling("missing"), "of-missing"));
        plane.apply(untouched);

        for (ObjectNode sent : untouched) {
            JsonNode stored = machines.get(Key.of(sent));
            assertThat(stored.at("/spec/failureDomain")).isEqualTo(sent.at("/spec/failureDomain"));
            assertThat(stored.at("/metadata/annotations").has(Marks.REASON)).isFalse();
        }
    }

    @Test
    void keepsFieldsThatItDoesNotKnow() {
        Key cluster = machines.cluster("fields", "a");
        ObjectNode machine = capi.machine(cluster, "fields-0");
        machine.withObject("/metadata/annotations").put("x.io/zone", "~kept");
        machine.withArray("/spec/readinessGates").addObject().put("conditionType", "Custom");
        plane.apply(List.of(machine));

        JsonNode stored = machines.get(Key.of(machine));
        assertThat(stored.at("/spec/failureDomain").asText()).isEqualTo("a");
        assertThat(stored.at("/spec/readinessGates")).isEqualTo(machine.at("/spec/readinessGates"));
        assertThat(stored.at("/metadata/annotations/x.io~1zone").asText()).isEqualTo("~kept");
    }

    @Test
    void deniesAWrongDomainUnlessAControllerAsks() {
        Key cluster = machines.cluster("wrong", "a", "b", "c!");

        assertThat(apply(Capi.in("z", capi.machine(cluster, "wrong-0"))))
                .satisfies(result -> assertThat(result.exitCode()).isEqualTo(1))
                .satisfies(result -> assertThat(result.err()).contains("spec.failureDomain", "use one of a, b, c"));
        assertThat(apply(Capi.in("c", capi.controlPlane(cluster, "wrong-1", "v1.33.0")))
                        .err())
                .contains("is invalid", "not meant for the control plane", "use one of a, b, or");
        assertThat(apply(capi.ownedBy("MachineSet", "ms", "1", Capi.in("z", capi.machine(cluster, "wrong-2")))))
                .satisfies(result -> assertThat(result.exitCode()).isZero())
                .satisfies(result -> assertThat(result.err()).contains("Warning: spec.failureDomain"));
    }

    @Test
    void removedDomainGetsNoMachinesAndKeepsItsOwn() {
        Key cluster = machines.cluster("shrunk", "a", "b", "c");
        machines.create(Capi.in("a", capi.worker(cluster, "shrunk-old", "other")));
        ObjectNode status = Json.object().set("failureDomains", capi.domains("b", "c"));
        if (version == ApiVersion.V1BETA1) {
            status.withObject("/failureDomains").putNull("a");
        }
        Capi.patchStatus(plane.api(), capi.cluster(cluster), status);
        eventually(() -> assertThat(plane.kubectlWithInput(
                                Capi.in("a", capi.machine(cluster, "probe")).toString(),
                                "apply",
                                "--dry-run=server",
                                "-f-")
                        .err())
                .contains("use one of b, c"));
        machines.burst(cluster, 4, 1);
        plane.kubectl("label", "machine", "shrunk-old", "still=updatable");

        assertThat(machines.spread(cluster)).isEqualTo("1/2/2");
        eventually(() -> assertThat(service.metric("zonewarden_machines", "cluster=shrunk", "domain=a"))
                .isEqualTo(1));
    }

    @Test
    void blankedDomainComesBackAndOtherUpdatesNeverCallUs() {
        Key cluster = machines.cluster("keep", "a", "b", "c");
        machines.create(capi.machine(cluster, "keep-ours"));
        machines.create(Capi.in("c", capi.machine(cluster, "keep-theirs")));
        String blank = "{\"spec\":{\"failureDomain\":null}}";

        double calls = service.metric("zonewarden_reviews_total", "webhook=/mutate/machines");
        plane.kubectl("label", "machine", "keep-ours", "any=change");
        plane.kubectl("patch", "machine", "keep-theirs", "--type=merge", "-p", blank, "--dry-run=server");
        assertThat(service.metric("zonewarden_reviews_total", "webhook=/mutate/machines"))
                .isEqualTo(calls);

        plane.kubectl("patch", "machine", "keep-ours", "--type=merge", "-p", blank);
        assertThat(service.metric("zonewarden_domains_restored_total")).isEqualTo(1);
        assertThat(domainOf(cluster.sibling("keep-ours"))).isEqualTo("a");
    }

    @Test
    void placesEarlyMachinesOnceDomainsAppear() {
        Key cluster = machines.cluster("early");
        ObjectNode bootstrapped = capi.worker(cluster, "early-bootstrapped", "md");
        bootstrapped.withObject("/spec/bootstrap").put("dataSecretName", "data");
        machines.create(bootstrapped);
        machines.burst(cluster, 6, 1);
        assertThat(machines.spread(cluster)).isEqualTo("0/0/0");

        Capi.patchStatus(
                plane.api(), capi.cluster(cluster), Json.object().set("failureDomains", capi.domains("a", "b", "c")));

        eventually(() -> assertThat(machines.spread(cluster)).isEqualTo("2/2/2"));
        eventually(() -> assertThat(service.metric("zonewarden_machines_without_domain", "cluster=early"))
                .isEqualTo(1));
        assertThat(domainOf(Key.of(bootstrapped))).isEmpty();
    }

    @Test
    void respectsAPinOnTheInfraMachine() {
        Key cluster = machines.cluster("pinned", "a", "b", "c");
        Map<String, String> specs =
                Map.of("subnet", "{subnet: {id: subnet-1}}", "zone", "{failureDomain: c}", "free", "{subnet: {}}");
        specs.forEach((name, spec) -> {
            machines.create(yaml(
                    "{apiVersion: %s/%s, kind: AWSMachine, metadata: {namespace: default, name: %s}, spec: %s}",
                    SmallCrds.INFRASTRUCTURE, version.version(), name, spec));
            ObjectNode machine = capi.machine(cluster, "pinned-" + name);
            machine.withObject("/spec").set("infrastructureRef", capi.infrastructureRef("AWSMachine", name));
            boolean free = name.equals("free");

            assertThat(apply(machine).err().contains("pins its zone")).isEqualTo(!free);
            assertThat(domainOf(Key.of(machine))).isEqualTo(free ? "a" : "");
        });
    }

    @Test
    void policySetsWeightsCordonsAndMode() {
        Key weighted = withPolicy("weighted", "{domains: [{name: a, weight: 2}]}");
        machines.burst(weighted, 8, 1);
        assertThat(machines.spread(weighted)).isEqualTo("4/2/2");

        Key cordoned = withPolicy("cordoned", "{domains: [{name: b, cordoned: true}]}");
        List.of("a0", "a1", "c0", "c1")
                .forEach(name -> machines.create(Capi.in(name.substring(0, 1), capi.machine(cordoned, name))));
        // A Machine that names its domain has no reservation, so it counts only once the watch has shown it.
        eventually(() -> assertThat(service.metric("zonewarden_machines", "cluster=cordoned"))
                .isEqualTo(4));
        assertThat(machines.create(capi.machine(cordoned, "cordoned-next"))).isEqualTo("a");
        assertThat(apply(Capi.in("b", capi.machine(cordoned, "explicit"))).err())
                .contains("Warning: spec.failureDomain: \"b\" is cordoned");
        assertThat(domainOf(cordoned.sibling("explicit"))).isEqualTo("b");

        Key audited = withPolicy("audited", "{mode: Audit}");
        assertThat(apply(capi.machine(audited, "audited-0")).err()).contains("Audit mode: would assign a:");
        assertThat(machines.spread(audited)).isEqualTo("0/0/0");
    }

    /** The policy first, so that it is cached by the time that its Cluster is in use. */
    private static Key withPolicy(String name, String spec) {
        plane.apply(List.of(yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {name: %s}, spec: %s}",
                name, spec)));
        return machines.cluster(name, "a", "b", "c");
    }

    private static Subprocess.Result apply(JsonNode machine) {
        return plane.tryApply(machine.toString());
    }

    private static String domainOf(Key machine) {
        return Machine.of(machines.get(machine)).domain();
    }
}
