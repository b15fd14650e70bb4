package io.zonewarden.scenarios;

import static io.zonewarden.testing.StandInWorkloads.ZONE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.testing.Apps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code survey --workloads} foretells for a zone is what happens when that zone goes dark. */
@Install(variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
class SurveyScenario extends Scenario {
    @ParameterizedTest
    @CsvSource({"1, true", "2, true", "3, true", "4, false", "5, false", "6, false"})
    void thePredictionComesTrue(long seed, boolean replace) throws IOException, InterruptedException {
        LiveCluster prod = live(6, "--no-health-check");
        Map<String, Integer> apps = run(prod, new Random(new SplittableRandom(seed).nextLong()));
        prod.machines.policy(replace ? PodScenario.REPLACE : "{}");
        JsonNode survey = Json.parse(
                        cli("survey", prod.name(), "--workloads", "-o", "json").out())
                .at("/clusters/0");
        List<JsonNode> named = Stream.concat(
                        survey.path("risks").valueStream(),
                        survey.path("delays").valueStream())
                .filter(risk ->
                        risk.has("workload") && Json.text(risk, "domain").equals(zone("b")))
                .toList();
        Files.writeString(
                Path.of("target/survey-" + seed + ".html"),
                cli("survey", prod.name(), "--workloads", "-o", "html").out());
        Map<String, IntSupplier> lowest = new TreeMap<>();
        apps.keySet().forEach(app -> lowest.put(app, prod.lowest(app)));

        zone("b", ZoneState.DARK);
        await(() -> assertThat(prod.nodes()).filteredOn(WorkloadNode::isDead).hasSize(2));
        // Kubernetes alone evicts after a minute.
        Thread.sleep(replace ? 45_000 : 95_000);

        Set<String> stayShort = names(named, risk -> !risk.path("recovers").booleanValue());
        await(() -> assertThat(
                        apps.keySet().stream().filter(app -> prod.serving(app).size() < apps.get(app)))
                .as("short, by %s", named)
                .containsExactlyInAnyOrderElementsOf(stayShort));
        assertThat(apps.keySet().stream()
                        .filter(app -> app.startsWith("db")
                                ? lowest.get(app).getAsInt() * 2 <= apps.get(app)
                                : lowest.get(app).getAsInt() == 0))
                .as("down, by %s", named)
                .containsExactlyInAnyOrderElementsOf(
                        names(named, risk -> risk.path("down").booleanValue()));
        System.out.printf(
                "| seed %d | Replace %s | %d workloads agree | short: %s |%n", seed, replace, apps.size(), stayShort);
    }

    /** Six of nine kinds, which fit with or without the zone. */
    private Map<String, Integer> run(LiveCluster cluster, Random random) {
        String zone = zone(random.nextBoolean() ? "b" : "c");
        String antiAffinity =
                "{affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + ZONE
                        + ", labelSelector: {matchLabels: {app: apart}}}]}}}";
        List<List<ObjectNode>> kinds = new ArrayList<>(List.of(
                List.of(Apps.softSpread(Apps.deployment("soft", 2 + random.nextInt(2)))),
                List.of(Apps.hardSpread(Apps.deployment("hard", 3))),
                List.of(Apps.spread(
                        Apps.deployment("honor", 3), "whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor")),
                List.of(Apps.spread(Apps.deployment("three", 3), "whenUnsatisfiable: DoNotSchedule, minDomains: 3")),
                List.of(Apps.with(Apps.deployment("apart", 2 + random.nextInt(2)), antiAffinity)),
                List.of(Apps.with(Apps.deployment("pinned", 1), "{nodeSelector: {" + ZONE + ": " + zone + "}}")),
                List.of(Apps.deployment("single", 1)),
                List.of(Apps.softSpread(Apps.statefulSet("db", 3))),
                Apps.onVolume(Apps.statefulSet("disk", 1), ZONE, zone)));
        Collections.shuffle(kinds, random);
        Map<String, Integer> apps = new TreeMap<>();
        for (List<ObjectNode> objects : kinds.subList(0, 6)) {
            ObjectNode app = objects.get(objects.size() - 1);
            app.withObject("/spec/template/spec/containers/0/resources/requests")
                    .put("cpu", "500m");
            cluster.run(objects);
            apps.put(Key.of(app).name(), app.at("/spec/replicas").asInt());
        }
        return apps;
    }

    private static Set<String> names(List<JsonNode> risks, Predicate<JsonNode> which) {
        return risks.stream()
                .filter(which)
                .map(risk -> Json.text(risk, "workload").replaceFirst(".*/", ""))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
