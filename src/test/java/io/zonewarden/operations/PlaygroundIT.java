package io.zonewarden.operations;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One playground from start to Ctrl-C. Prometheus records what the tutorial does. */
@Tag("slow")
class PlaygroundIT {
    @TempDir
    private Path directory;

    @AutoClose
    private Playground playground;

    @AutoClose
    private Prometheus prometheus;

    @Test
    void theTutorialWorksAndMonitoringShowsIt() throws Throwable {
        Prerequisites.program("prometheus");
        playground = new Playground(Map.of());
        playground.awaitReady();

        prometheusScrapesIt();
        theTutorialsCommandsPrintWhatItShows();
        promtoolHasNoObjectionToOurMetrics();
        everyQueryOfTheDashboardReturnsDataWithTheLabelsOfItsLegend();
        theDashboardsVariablesOfferTheCluster();
        theAlertsReadSeriesThatExistAndNoticedTheOutage();
        ctrlCLeavesNothingBehind();
    }

    private void prometheusScrapesIt() throws IOException {
        prometheus = new Prometheus(directory, playground.metrics());

        eventually(() -> assertThat(recorded("zonewarden_leader == 1")).hasSize(1));
    }

    private void theTutorialsCommandsPrintWhatItShows() throws Throwable {
        List<Tutorial.Step> steps = Tutorial.read().steps();

        assertThat(steps).anyMatch(step -> step.command().startsWith("zonewarden cordon"));
        for (Tutorial.Step step : steps) {
            ThrowingRunnable typed = () -> assertThat(playground.type(step.command()))
                    .as("$ %s%n%s", step.command(), step.output())
                    .matches(step.pattern());
            if (step.repeatable()) {
                eventually(typed);
            } else {
                typed.run();
            }
        }
    }

    private void promtoolHasNoObjectionToOurMetrics() throws Exception {
        String ours = Prometheus.get(playground.metrics());

        assertThat(ours).contains("# HELP zonewarden_placements_total");
        assertThat(Monitoring.promtool(ours, "check", "metrics")).isEqualTo(new Subprocess.Result(0, "", ""));
    }

    private void everyQueryOfTheDashboardReturnsDataWithTheLabelsOfItsLegend() throws IOException {
        List<JsonNode> targets = Monitoring.dashboard().findParents("expr");

        assertThat(targets).isNotEmpty();
        for (JsonNode target : targets) {
            List<String> legend = matches("(?<=\\{\\{)\\w+", Json.text(target, "legendFormat"));
            eventually(() -> assertThat(recorded(filledIn(Json.text(target, "expr"))))
                    .as(target.toString())
                    .anyMatch(labels -> legend.stream().allMatch(labels::has)));
        }
    }

    private void theDashboardsVariablesOfferTheCluster() throws Exception {
        JsonNode variables = Monitoring.dashboard().at("/templating/list");

        for (Map.Entry<String, String> expected :
                Map.of("namespace", "default", "cluster", "prod").entrySet()) {
            String label = expected.getKey();
            String selector = variables
                    .valueStream()
                    .filter(variable -> Json.text(variable, "name").equals(label))
                    .map(variable ->
                            Json.text(variable, "query").replaceFirst("label_values\\((.*), " + label + "\\)", "$1"))
                    .findFirst()
                    .orElseThrow();
            assertThat(recorded(filledIn(selector)))
                    .map(labels -> Json.text(labels, label))
                    .contains(expected.getValue());
        }
    }

    private void theAlertsReadSeriesThatExistAndNoticedTheOutage() throws Exception {
        for (JsonNode alert : Monitoring.alerts()) {
            // Its series for errors appears with the first one. No launch fails here; BackOffIT reads that series.
            String expression = Json.text(alert, "expr")
                    .replace("{result=\"error\"}", "")
                    .replace("zonewarden_domain_backoff_strikes", "");
            for (String selector : matches("zonewarden_\\w+(\\{.*?})?", expression)) {
                assertThat(recorded(selector)).as(selector).isNotEmpty();
            }
        }
        assertThat(recorded("ALERTS{cluster!=''}"))
                .map(labels -> Json.text(labels, "alertname") + " " + Json.text(labels, "cluster"))
                .contains("ZonewardenQuorumAtRisk edge", "ZonewardenInsufficientNodes prod", "ZonewardenDomainOut prod")
                // While its member in b was dead.
                .contains("ZonewardenQuorumAtRisk prod")
                .doesNotContain("ZonewardenInsufficientNodes edge");
        // The pods can be back between two scrapes, so this alert need not have noticed.
        assertThat(recorded("zonewarden_workloads_short{namespace='default',cluster='prod',domain='b'}"))
                .isNotEmpty();
    }

    private void ctrlCLeavesNothingBehind() {
        List<ProcessHandle> processes = playground.processes();
        assertThat(processes)
                .as("the supervisor, etcd, kube-apiserver and the service")
                .hasSizeGreaterThanOrEqualTo(4);

        playground.pressCtrlC();

        assertThat(playground.process().awaitExit()).isZero();
        assertThat(processes).noneMatch(ProcessHandle::isAlive);
        playground.assertNoFileIsLeft();
        assertThat(playground.process().log()).endsWith("Ctrl-C stops it and removes its files.\n");
    }

    private List<JsonNode> recorded(String query) throws InterruptedException {
        return prometheus.series(query);
    }

    /** As Grafana would, with one Cluster chosen. */
    private static String filledIn(String query) {
        return query.replace("$namespace", "default")
                .replace("$cluster", "prod")
                .replace("$__rate_interval", "1m");
    }

    private static List<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
