package io.zonewarden.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringTest {
    private static final Path RULE_TESTS = Path.of("k8s/monitoring/alerts-test.yaml");

    @Test
    void promtoolAcceptsTheRulesAndPassesTheirTests(@TempDir Path directory) throws IOException {
        Path rules = Monitoring.writeRules(directory);
        Path tests = Files.copy(RULE_TESTS, directory.resolve("tests.yaml"));

        assertThat(Monitoring.promtool("", "check", "rules", "--lint-fatal", rules.toString())
                        .orThrow())
                .contains("SUCCESS: " + Monitoring.alerts().size() + " rules found");
        assertThat(Monitoring.promtool("", "test", "rules", tests.toString()).orThrow())
                .contains("SUCCESS");
    }

    @Test
    void everyAlertIsTestedBothFiringAndQuiet() throws IOException {
        List<JsonNode> cases = Yaml.yaml(Files.readString(RULE_TESTS)).findParents("alertname");

        for (boolean quiet : List.of(true, false)) {
            assertThat(cases)
                    .filteredOn(test -> test.path("exp_alerts").isEmpty() == quiet)
                    .map(test -> Json.text(test, "alertname"))
                    .hasSameElementsAs(alertNames());
        }
    }

    @Test
    void everyAlertLinksToItsOwnRunbookEntry() throws IOException {
        assertThat(Files.readAllLines(Path.of("docs/operations.md")))
                .filteredOn(line -> line.startsWith("### "))
                .map(heading -> heading.substring("### ".length()))
                .containsExactlyElementsOf(alertNames());
        assertThat(Monitoring.alerts())
                .allSatisfy(alert -> assertThat(Json.text(alert.at("/annotations/runbook")))
                        .isEqualTo("docs/operations.md#"
                                + Json.text(alert, "alert").toLowerCase(Locale.ROOT)));
    }

    @Test
    void theServiceMonitorAndTheAnnotationsFindTheMetricsPort(@TempDir Path directory) throws IOException {
        List<JsonNode> objects = Installation.render(directory, "monitoring");
        JsonNode monitor = only("ServiceMonitor", objects);
        JsonNode service = only("Service", objects);
        JsonNode pod = only("Deployment", objects).at("/spec/template");

        assertThat(monitor.at("/metadata/namespace")).isEqualTo(service.at("/metadata/namespace"));
        assertThat(Json.stringMap(service.at("/metadata/labels")))
                .containsAllEntriesOf(Json.stringMap(monitor.at("/spec/selector/matchLabels")));
        assertThat(monitor.at("/spec/endpoints/0/honorLabels").booleanValue()).isTrue();
        JsonNode servicePort = named(monitor.at("/spec/endpoints/0/port"), service.at("/spec/ports"));
        JsonNode podPort = named(servicePort.path("targetPort"), pod.at("/spec/containers/0/ports"));
        assertThat(Json.stringMap(pod.at("/metadata/annotations")))
                .containsEntry(
                        "prometheus.io/port", podPort.path("containerPort").asText())
                .containsEntry("prometheus.io/path", Json.text(monitor.at("/spec/endpoints/0/path")));
        assertThat(only("PrometheusRule", objects).findParents("alert")).isEqualTo(Monitoring.alerts());
    }

    private static List<String> alertNames() throws IOException {
        return Monitoring.alerts().stream()
                .map(alert -> Json.text(alert, "alert"))
                .toList();
    }

    private static JsonNode only(String kind, List<JsonNode> objects) {
        List<JsonNode> found = objects.stream()
                .filter(object -> Json.text(object, "kind").equals(kind))
                .toList();
        assertThat(found).as(kind).hasSize(1);
        return found.get(0);
    }

    private static JsonNode named(JsonNode name, JsonNode ports) {
        return ports.valueStream()
                .filter(port -> port.path("name").equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no port " + name + " in " + ports));
    }
}
