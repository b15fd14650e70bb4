package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.DOWN;
import static io.zonewarden.scenarios.ZoneState.FULL;
import static io.zonewarden.scenarios.ZoneState.GONE;
import static io.zonewarden.scenarios.ZoneState.OFF;
import static io.zonewarden.scenarios.ZoneState.OK;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Apps;
import java.io.IOException;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Beside Cluster API's real AWS provider, on moto. A rig takes one such Cluster, so that one goes through every step. */
@Install(
        alone = true,
        variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
class AwsScenario extends Scenario {
    private static final String REGION = "us-east-1";

    private LiveCluster prod;

    @Override
    String zone(String letter) {
        return REGION + letter;
    }

    @Override
    void fail(String name, ZoneState state) {
        super.fail(name.replace(REGION, ""), state);
    }

    @Test
    void aClusterOnAws() throws IOException {
        Rig.optionalManager("capa");
        prod = new LiveCluster(this, "aws.py", "aws", 6).run(Apps.hardSpread(Apps.deployment("web", 6)));
        prod.machines.expectSettled("2/2/2").policy(PodScenario.REPLACE);
        assertThat(prod.machines.workers())
                .allMatch(worker -> instanceZone(worker).equals(worker.domain()));

        isReplacedAndGivenBack(() -> zone("b", DOWN), () -> zone("b", OK));
        isReplacedAndGivenBack(() -> zone("b", OFF), () -> zone("b", OK));
        isReplacedAndGivenBack(
                () -> cli("shift", prod.name(), "$b").orThrow(),
                () -> cli("uncordon", prod.name(), "$b").orThrow());
        aDrainEmptiesAZone();
        aLaunchInAFullZoneIsTriedElsewhere();
        terminatedInstancesAreReplaced();
        onlyASubnetThatFixesTheZoneIsAPin();
        aPoolThatWasThereFirstIsFoundAndLeftAlone();
    }

    private void isReplacedAndGivenBack(Runnable begin, Runnable end) {
        List<String> originals = prod.machines.workerNames();

        begin.run();
        expectWholeWithout("b");
        await(() -> assertThat(prod.machines.workers())
                .filteredOn(worker -> !originals.contains(worker.name()))
                .hasSize(2)
                .allMatch(SeenMachine::isReady));

        end.run();
        prod.machines.expectSettled("2/2/2");
        prod.expectClean();
        assertThat(prod.machines.workerNames()).isEqualTo(originals);
        await(() -> assertThat(cli("outages").exitCode()).isZero());
    }

    private void aDrainEmptiesAZone() {
        IntSupplier lowest = prod.machines.lowestReady();

        cli("drain", prod.name(), "$b").orThrow();

        await(() -> assertThat(prod.machines.spread(SeenMachine::isWorker)).isEqualTo("3/0/3"));
        expectWholeWithout("b");
        assertThat(lowest.getAsInt()).isEqualTo(6);
        cli("uncordon", prod.name(), "$b").orThrow();
    }

    private void aLaunchInAFullZoneIsTriedElsewhere() {
        zone("b", FULL);

        prod.machines.scale(8);

        prod.machines.expectSettled("4/0/4");
        assertThat(kubectl("get", "events")).contains("InstanceProvisionFailed", "LaunchRetried");
        zone("b", OK);
    }

    private void terminatedInstancesAreReplaced() {
        zone("c", GONE);

        await(() -> assertThat(prod.machines.workers())
                .filteredOn(worker -> worker.isReady() && !worker.domain().equals(zone("c")))
                .hasSize(8));
        expectWholeWithout("c");
        zone("c", OK);
    }

    private void onlyASubnetThatFixesTheZoneIsAPin() {
        String subnet = Json.parse(kubectl("get", "awscluster", prod.name(), "-o", "json"))
                .at("/spec/network/subnets")
                .valueStream()
                .filter(found -> !found.path("isPublic").asBoolean()
                        && Json.text(found, "availabilityZone").equals(zone("b")))
                .map(found -> Json.text(found, "resourceID"))
                .findFirst()
                .orElseThrow();

        assertThat(addPool("pinned", "{subnet: {id: " + subnet + "}}"))
                .allMatch(worker ->
                        worker.domain().isEmpty() && instanceZone(worker).equals(zone("b")));
        assertThat(addPool(
                        "filtered",
                        "{subnet: {filters: [{name: 'tag:kubernetes.io/role/internal-elb', values: ['1']}]}}"))
                .allMatch(worker -> instanceZone(worker).equals(worker.domain()))
                .map(SeenMachine::domain)
                .doesNotHaveDuplicates();
    }

    private void aPoolThatWasThereFirstIsFoundAndLeftAlone() throws IOException {
        zonewarden().uninstall();
        List<String> zones = addPool("old", "{}").stream()
                .map(AwsScenario::instanceZone)
                .distinct()
                .toList();
        assertThat(zones).as("the first subnet").hasSize(1);
        zonewarden().start();

        kubectl("scale", "machinedeployment", "old", "--replicas=3");

        assertThat(awaitPool("old", 3)).map(AwsScenario::instanceZone).containsOnly(zones.get(0));
    }

    /** Two workers like the first pool's, with these further fields in their template. */
    private List<SeenMachine> addPool(String name, String fields) {
        ObjectNode template = copyOf("awsmachinetemplate", prod.name(), name);
        template.withObject("/spec/template/spec").setAll(yaml(fields));
        ObjectNode pool = copyOf("machinedeployment", prod.machines.pool(), name);
        pool.withObject("/spec").put("replicas", 2).set("selector", yaml("{matchLabels: {pool: %s}}", name));
        pool.withObject("/spec/template").set("metadata", yaml("{labels: {pool: %s}}", name));
        pool.withObject("/spec/template/spec/infrastructureRef").put("name", name);
        apply(template.toString());
        apply(pool.toString());
        return awaitPool(name, 2);
    }

    private ObjectNode copyOf(String kind, String name, String as) {
        ObjectNode object = (ObjectNode) Json.parse(kubectl("get", kind, name, "-o", "json"));
        object.retain("apiVersion", "kind", "spec").putObject("metadata").put("name", as);
        return object;
    }

    private List<SeenMachine> awaitPool(String name, int size) {
        Supplier<List<SeenMachine>> members = () -> prod.machines.workers().stream()
                .filter(worker -> worker.pool().equals(name))
                .toList();
        await(() -> assertThat(members.get()).hasSize(size).allMatch(SeenMachine::isReady));
        return members.get();
    }

    private void expectWholeWithout(String letter) {
        await(() -> assertThat(prod.zonesOf("web")).hasSize(6).doesNotContain(zone(letter)));
    }

    /** By its providerID, aws:///ZONE/ID. */
    private static String instanceZone(SeenMachine machine) {
        return Json.text(machine.json().at("/spec/providerID")).replaceFirst("aws:///(.*)/.*", "$1");
    }
}
