package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.FULL;
import static io.zonewarden.scenarios.ZoneState.GRAY;
import static io.zonewarden.scenarios.ZoneState.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Apps;
import io.zonewarden.testing.StandInWorkloads;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A zone is left while its Nodes are Ready. */
@Install(variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
class ShiftScenario extends Scenario {
    @Test
    void oneShiftMakesTheSelectedClustersWholeAndLeavesAnotherAlone() throws IOException {
        LiveCluster shop = live(3).run(Apps.hardSpread(Apps.deployment("app", 9)), Apps.budget("app", 1));
        LiveCluster data = live(3).run(Apps.softSpread(Apps.statefulSet("app", 9)));
        LiveCluster other = live(3).run(Apps.softSpread(Apps.deployment("app", 9)));
        List<LiveCluster> selected = List.of(shop, data);
        List<List<String>> originals =
                selected.stream().map(cluster -> cluster.machines.workerNames()).toList();
        kubectl("label", "cluster", shop.name(), data.name(), "tier=gold");
        zone("b", GRAY);
        Stream.of(shop, data, other).forEach(cluster -> cluster.expectServing("app", 6));
        IntSupplier lowest = shop.lowest("app");

        assertThat(cli("shift", "--fleet", "$b", "-l", "tier=gold", "--dry-run").orThrow())
                .contains("planned: 1 worker to replace");
        CompletableFuture<Subprocess.Result> shift = CompletableFuture.supplyAsync(
                () -> cli("shift", "--fleet", "$b", "-l", "tier=gold", "--reason", "packet loss"));
        for (LiveCluster cluster : selected) {
            await(() -> assertThat(cluster.zonesOf("app")).hasSize(9).doesNotContain(zone("b")));
            System.out.println(
                    "| whole, seconds after there was room | " + cluster.secondsFromLastNodeToLastPod("app") + " |");
        }
        assertThat(shift.join().orThrow())
                .contains(shop.name() + ": done", data.name() + ": done", "Traffic to a Ready pod");
        assertThat(lowest.getAsInt()).isEqualTo(6);
        assertThat(shop.nodes()).filteredOn(node -> node.changes().excluded()).hasSize(1);
        other.expectClean();
        assertThat(other.serving("app")).hasSize(6);

        lowest = shop.lowest("app");
        zone("b", OK);
        cli("uncordon", "--fleet", "$b", "-l", "tier=gold").orThrow();
        for (LiveCluster cluster : selected) {
            cluster.machines.expectSettled("1/1/1");
            cluster.expectClean();
            cluster.expectServing("app", 9);
        }
        assertThat(selected.stream().map(cluster -> cluster.machines.workerNames()))
                .isEqualTo(originals);
        assertThat(lowest.getAsInt()).as("as its budget allows").isEqualTo(8);
    }

    @Test
    void aDrillPassesASoundClusterAndRefusesOneWithAZonalVolume() throws IOException {
        LiveCluster prod = live(3).run(
                        Apps.hardSpread(Apps.deployment("strict", 6)),
                        Apps.budget("strict", 1),
                        Apps.softSpread(Apps.statefulSet("db", 3)));
        List<String> originals = prod.machines.workerNames();

        String page =
                cli("drill", prod.name(), "$b", "--for", "5s", "-o", "html").orThrow();

        Files.writeString(Path.of("target/drill.html"), page);
        assertThat(page).contains(": Passed", "Deployment default/strict");
        assertThat(prod.machines.stayingWorkerNames()).isEqualTo(originals);
        prod.expectClean();
        assertThat(kubectl("get", "outages", "-o", "yaml")).contains("cause: Drill", "zonewarden.io/verdict: Passed");

        prod.run(Apps.onVolume(Apps.statefulSet("disk", 1), StandInWorkloads.ZONE, zone("b")));
        Subprocess.Result refused = cli("drill", prod.name(), "$b", "-o", "json");
        assertThat(refused.exitCode()).isEqualTo(1);
        assertThat(Json.text(Json.parse(refused.out()), "verdict")).isEqualTo("Refused");
        assertThat(refused.out()).contains("StatefulSet default/disk could not leave");
        assertThat(kubectl("get", "outages", "-o", "name")).hasLineCount(1);
    }

    @Test
    void aDrillFailsAndUndoesItselfWhenTheOtherZonesAreFull() throws IOException {
        LiveCluster prod = live(3, "--zones=" + expand("$b,$c,$d")).run(Apps.softSpread(Apps.deployment("web", 11)));
        List<String> originals = prod.machines.workerNames();
        zone("c", FULL);
        zone("d", FULL);

        Subprocess.Result failed = cli("drill", prod.name(), "$b", "--deadline", "30s");

        assertThat(failed.exitCode()).isEqualTo(1);
        assertThat(failed.out()).contains(": Failed", "were not whole outside", "Deployment default/web");
        await(() -> assertThat(prod.machines.workerNames()).isEqualTo(originals));
        prod.expectClean();
        prod.expectServing("web", 11);
    }
}
