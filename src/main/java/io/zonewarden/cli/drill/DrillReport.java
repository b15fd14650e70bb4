package io.zonewarden.cli.drill;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.Table;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one drill has shown.
 *
 * @param reasons why it failed or was refused
 * @param timeToRecover from its beginning until every workload was whole outside the domain
 * @param workloads those that had a pod in the domain, or ran short
 */
record DrillReport(
        Key cluster,
        String domain,
        Instant began,
        Verdict verdict,
        List<String> reasons,
        Optional<Duration> timeToRecover,
        List<Tracked> workloads,
        List<OutageStatus.Step> timeline) {
    static final List<String> NOT_TESTED = List.of(
            "A sudden loss. Pods left a few at a time, with their successors ready, and nothing was fenced.",
            "The control plane and etcd. Their members in the domain went on running.",
            "Traffic, data, and all that is outside the cluster, beyond what --check looks at.",
            "Whether the other zones have capacity when everybody asks for it at once.");

    /** Best first. */
    enum Verdict {
        PASSED,
        REFUSED,
        FAILED
    }

    /** @param lowest the fewest of its pods that were seen to serve */
    record Tracked(String name, int desired, int inDomain, int lowest) {}

    static DrillReport refused(Key cluster, String domain, Instant now, List<String> reasons) {
        return new DrillReport(cluster, domain, now, Verdict.REFUSED, reasons, Optional.empty(), List.of(), List.of());
    }

    String headline() {
        return "Drill of " + domain + " in Cluster " + cluster + ": " + OutageFormat.text(verdict);
    }

    List<String> summary() {
        List<String> lines = new ArrayList<>(reasons);
        timeToRecover.ifPresent(time ->
                lines.add("Every workload was whole outside " + domain + " after " + Text.duration(time) + "."));
        if (verdict == Verdict.REFUSED) {
            lines.add("Nothing was touched.");
        }
        return lines;
    }

    List<List<String>> workloadRows() {
        return Stream.concat(
                        Stream.of(List.of("WORKLOAD", "DESIRED", "IN DOMAIN", "LOWEST")),
                        workloads.stream()
                                .map(one -> List.of(
                                        one.name(),
                                        String.valueOf(one.desired()),
                                        String.valueOf(one.inDomain()),
                                        String.valueOf(one.lowest()))))
                .toList();
    }

    Duration offsetOf(OutageStatus.Step step) {
        return Collections.max(
                List.of(Duration.ZERO, Duration.between(began.truncatedTo(ChronoUnit.SECONDS), step.time())));
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>(List.of(headline()));
        lines.addAll(summary());
        if (verdict != Verdict.REFUSED) {
            lines.add("");
            lines.addAll(Table.lines(workloadRows()));
            lines.add("");
            lines.addAll(Table.lines(timeline.stream()
                    .map(step -> List.of("+" + Text.duration(offsetOf(step)), step.step(), step.message()))
                    .toList()));
            lines.addAll(List.of("", "A drill does not test:"));
            NOT_TESTED.forEach(line -> lines.add("  " + line));
        }
        return lines;
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object()
                .put("verdict", OutageFormat.text(verdict))
                .put("namespace", cluster.namespace())
                .put("cluster", cluster.name())
                .put("domain", domain)
                .put("began", began.truncatedTo(ChronoUnit.SECONDS).toString());
        timeToRecover.ifPresent(time -> json.put("secondsToRecover", time.toSeconds()));
        reasons.forEach(json.putArray("reasons")::add);
        ArrayNode tracked = json.putArray("workloads");
        workloads.forEach(one -> tracked.addObject()
                .put("name", one.name())
                .put("desired", one.desired())
                .put("inDomain", one.inDomain())
                .put("lowest", one.lowest()));
        json.set("timeline", OutageFormat.write(timeline));
        NOT_TESTED.forEach(json.putArray("notTested")::add);
        return json;
    }
}
