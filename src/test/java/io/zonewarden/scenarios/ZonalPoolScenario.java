package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.DARK;
import static io.zonewarden.scenarios.ZoneState.OK;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import java.time.Duration;
import java.util.List;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** The admission rule is off, or no child could be made to run away. */
@Install(components = "zonal-pools", variables = "ZONEWARDEN_RULES_OFF=selector-other-deployment")
class ZonalPoolScenario extends Scenario {
    private static final Resource POOLS = new Resource("zonewarden.io", "v1alpha1", "zonalpools");
    private static final String PAUSED = "cluster.x-k8s.io/paused";

    @Test
    void aPastedTemplateGivesExactlyTheMachinesAskedFor() {
        WorkloadCluster prod = cluster()
                .workers(1)
                .edit(
                        "MachineDeployment",
                        deployment ->
                                deployment.withObject("/spec/template/spec").put("failureDomain", DEFAULT_ZONE))
                .edit(
                        "MachineDeployment",
                        deployment -> deployment.withObject("/spec").putObject("selector"))
                .create()
                .expectSettled("1/0/0");
        ObjectNode pasted = (ObjectNode) Json.parse(kubectl("get", "machinedeployment", prod.pool(), "-o", "json"));
        assertThat(pasted.at("/spec/selector").toString()).contains("cluster.x-k8s.io/deployment-name");
        pasted.withObject("/spec").remove("replicas");
        pasted.withObject("/spec/template/spec").remove("failureDomain");
        pasted.remove("status");

        prod.createPool("p", "replicas: 3", pasted);

        prod.expectSettled("2/1/1");
        holds(Duration.ofSeconds(15), () -> assertThat(prod.workers()).hasSize(4));
        kubectl("delete", "zonalpool", "p");
        prod.expectSettled("1/0/0");
    }

    @Test
    void childrenThatRunAwayAreStoppedAndEverythingCanBeDeleted() {
        WorkloadCluster prod = cluster().workers(0).create();
        for (String pool : List.of("kept", "deleted", "lost")) {
            prod.createPool(pool, "replicas: 0, domains: [a]");
            expectState(pool, "Reconciled");
        }
        await(() -> assertThat(prod.machines()).anyMatch(SeenMachine::isReady));

        runAway(prod, "kept");
        kubectl("scale", "zonalpool", "kept", "--replicas=1");
        kubectl("annotate", "zonalpool", "kept", PAUSED + "-");
        runAway(prod, "deleted");
        kubectl("delete", "zonalpool", "deleted", "--wait=false");
        kubectl("annotate", "zonalpool", "deleted", PAUSED + "-");

        prod.expectSettled("1/0/0");
        assertThat(prod.workers()).allMatch(worker -> worker.pool().equals("kept-a"));

        // What the manual says to do for the Machines of a child that was deleted as it ran away.
        runAway(prod, "lost");
        kubectl("delete", "machinedeployment", "lost-a");
        for (SeenMachine lost : machinesOf(prod, "lost-a")) {
            kubectl("patch", "machine", lost.name(), "--type=merge", "-p", "{\"metadata\":{\"ownerReferences\":null}}");
        }
        kubectl("delete", "machines", "-l", "zonewarden.io/pool=lost", "--wait=false");
        kubectl("annotate", "zonalpool", "lost", PAUSED + "-");
        prod.delete();
    }

    @Test
    void aZoneThatIsUnpublishedForAMinuteLosesNoMachine() {
        WorkloadCluster prod = withPool();
        List<String> before = prod.stayingWorkerNames();

        publish("$a,$b");

        expectState("p", "DomainVanished");
        holds(Duration.ofMinutes(1), () -> assertThat(prod.stayingWorkerNames()).isEqualTo(before));
        publish("$a,$b,$c");
        expectState("p", "Reconciled");
        assertThat(prod.stayingWorkerNames()).isEqualTo(before);
    }

    @Test
    void aPoolKeepsItsCapacityThroughADrainAndEvensOutAgain() {
        WorkloadCluster prod = withPool();
        IntSupplier lowest = prod.lowestReady();

        prod.policy("{domains: [{name: $c, drain: true}]}");
        prod.expectSettled("2/1/0");
        prod.policy("{domains: [{name: $c, drain: false}]}");
        prod.expectSettled("1/1/1");

        assertThat(lowest.getAsInt()).isEqualTo(3);
    }

    @Test
    void aDarkZoneIsMadeUpForAndComesBackWithItsOwnMachine() {
        WorkloadCluster prod = withPool();
        prod.policy("{outage: {action: Replace, after: 10s}}");
        String own = machinesOf(prod, "p-" + zone("c")).get(0).name();

        zone("c", DARK);
        prod.expectReady("2/1/0");
        expectState("p", "DomainOut");
        IntSupplier lowest = prod.lowestReady();
        zone("c", OK);

        prod.expectSettled("1/1/1");
        assertThat(prod.stayingWorkerNames()).contains(own);
        assertThat(lowest.getAsInt()).isEqualTo(3);
    }

    @Test
    void adoptionReplacesNoMachineAndNeitherDoesAReinstall() {
        WorkloadCluster prod = cluster()
                .workers(2)
                .edit("MachineDeployment", deployment -> {
                    deployment.withObject("/spec").putObject("selector");
                    deployment.withObject("/spec/template/spec").put("failureDomain", zone("b"));
                })
                .create()
                .expectSettled("0/2/0");
        List<String> adopted = prod.stayingWorkerNames();

        prod.createPool("p", "replicas: 3, domains: [$b, $c], adopt: [prod-md]");

        prod.expectSettled("0/2/1");
        await(() -> assertThat(prod.workers())
                .allMatch(worker -> worker.label("zonewarden.io/pool").equals("p")));
        List<String> all = prod.stayingWorkerNames();
        assertThat(all).containsAll(adopted);

        kubectl("delete", "zonalpool", "p", "--cascade=orphan");
        prod.createPool("p", "replicas: 3, domains: [$b, $c], adopt: [prod-md, p-$c]");

        expectState("p", "Reconciled");
        holds(
                Duration.ofSeconds(15),
                () -> assertThat(prod.stayingWorkerNames()).isEqualTo(all));
    }

    @Test
    void aChildThatPreflightHoldsBackCostsNoMachineAndFollowingTheControlPlaneFreesIt() {
        WorkloadCluster prod = cluster().workers(0).create();
        prod.createPool("p", "replicas: 2, domains: [a]");
        IntSupplier lowest = prod.expectSettled("2/0/0").lowestReady();
        kubectl(
                "patch",
                "kubeadmcontrolplane",
                "prod-cp",
                "--type=merge",
                "-p",
                "{\"spec\":{\"version\":\"v1.35.0\"}}");
        await(() -> assertThat(prod.machines()).hasSize(4));

        patchPool("{domains: [$a, $b]}");

        expectState("p", "ChildBlocked");
        assertThat(prod.readyWorkers()).isEqualTo("2/0/0");
        patchPool("{followControlPlaneVersion: true, template: {spec: {template: {spec: {version: null}}}}}");
        await(() -> assertThat(prod.workers())
                .allMatch(worker -> Json.text(worker.json().at("/spec/version")).equals("v1.35.0")));
        prod.expectSettled("1/1/0");
        assertThat(lowest.getAsInt()).isEqualTo(2);
    }

    /** A Cluster whose only workers are a pool p of three. */
    private WorkloadCluster withPool() {
        WorkloadCluster prod = cluster().workers(0).create();
        prod.createPool("p", "replicas: 3");
        return prod.expectSettled("1/1/1");
    }

    private void patchPool(String spec) {
        kubectl(
                "patch",
                "zonalpool",
                "p",
                "--type=merge",
                "-p",
                yaml("{spec: %s}", expand(spec)).toString());
    }

    /** Gives a paused pool's child the selector that a pasted template once did. */
    private void runAway(WorkloadCluster prod, String pool) {
        kubectl("annotate", "zonalpool", pool, PAUSED + "=");
        expectState(pool, "Paused");
        String labels = "{cluster.x-k8s.io/deployment-name: old}";
        JsonNode patch = yaml(
                "{spec: {replicas: 1, selector: {matchLabels: %s}, template: {metadata: {labels: %s}}}}",
                labels, labels);
        kubectl("patch", "machinedeployment", pool + "-a", "--type=merge", "-p", patch.toString());
        await(() -> assertThat(machinesOf(prod, pool + "-a")).hasSizeGreaterThan(2));
    }

    private void publish(String zones) {
        kubectl("annotate", "--overwrite", "devcluster", "prod", "rig/zones=" + zones);
    }

    private void expectState(String pool, String reason) {
        await(() -> {
            JsonNode status =
                    api().get(POOLS.at(new Key(namespace, pool))).orElseThrow().path("status");
            assertThat(Json.text(status.at("/conditions/0/reason")))
                    .as(status::toString)
                    .isEqualTo(reason);
        });
    }

    private static List<SeenMachine> machinesOf(WorkloadCluster cluster, String deployment) {
        return cluster.workers().stream()
                .filter(worker -> worker.pool().equals(deployment))
                .toList();
    }
}
