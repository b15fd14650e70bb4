package io.zonewarden.cli.outages;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.Table;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The output of {@code outages}. */
record OutageList(List<Outage> outages, Instant now) {
    List<String> table() {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(
                "NAMESPACE",
                "CLUSTER",
                "DOMAIN",
                "PHASE",
                "SINCE",
                "MISSING",
                "SHORT FOR",
                "WORKLOADS SHORT",
                "LAST STEP"));
        for (Outage outage : outages) {
            OutageStatus status = outage.status();
            rows.add(List.of(
                    outage.key().namespace(),
                    outage.clusterName(),
                    outage.domain(),
                    OutageFormat.text(status.phase()),
                    outage.since().toString(),
                    String.valueOf(status.shortage().missing()),
                    Text.duration(status.shortage().total(now)),
                    status.workloads()
                            .map(impact -> impact.lookedAfter()
                                    ? String.valueOf(impact.shortage().missing())
                                    : "unknown")
                            .orElse("-"),
                    status.timeline().isEmpty()
                            ? ""
                            : status.timeline()
                                    .get(status.timeline().size() - 1)
                                    .step()));
        }
        return Table.lines(rows);
    }

    List<String> timelines() {
        List<String> lines = new ArrayList<>();
        for (Outage outage : outages) {
            OutageStatus.Shortage shortage = outage.status().shortage();
            if (!lines.isEmpty()) {
                lines.add("");
            }
            lines.add("Outage %s: domain %s of %s, %s"
                    .formatted(
                            outage.key(),
                            outage.domain(),
                            outage.clusterName(),
                            OutageFormat.text(outage.status().phase())));
            Table.lines(outage.status().timeline().stream()
                            .map(step -> List.of(
                                    step.time().toString(),
                                    "+" + Text.duration(Duration.between(outage.since(), step.time())),
                                    step.step(),
                                    step.message()))
                            .toList())
                    .forEach(line -> lines.add("  " + line));
            lines.add(
                    shortage.missing() > 0
                            ? "  It is %s short, and has been short for %s."
                                    .formatted(
                                            Text.count(shortage.missing(), "worker"),
                                            Text.duration(shortage.total(now)))
                            : "  Workers were short for %s.".formatted(Text.duration(shortage.total(now))));
            outage.status().workloads().ifPresent(impact -> {
                if (outage.isOpen() || !impact.lookedAfter()) {
                    impact.lines().forEach(line -> lines.add("  " + line));
                }
                if (impact.lookedAfter() && impact.shortage().missing() == 0) {
                    lines.add("  Workloads were short for "
                            + Text.duration(impact.shortage().total(now)) + ".");
                }
            });
        }
        return lines;
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object();
        ArrayNode items = json.putArray("outages");
        for (Outage outage : outages) {
            ObjectNode item = items.addObject()
                    .put("namespace", outage.key().namespace())
                    .put("name", outage.key().name());
            item.setAll(OutageFormat.spec(outage));
            item.setAll(OutageFormat.write(outage.status()).removeNulls());
            outage.status()
                    .workloads()
                    .ifPresent(impact -> item.withObject("/workloads")
                            .put("secondsShort", impact.shortage().total(now).toSeconds())
                            .removeNulls());
            item.put("secondsShort", outage.status().shortage().total(now).toSeconds());
        }
        return json;
    }
}
