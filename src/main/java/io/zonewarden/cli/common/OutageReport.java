package io.zonewarden.cli.common;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.disruption.MarkedMachine;
import io.zonewarden.resilience.disruption.OutageOutlook;
import io.zonewarden.resilience.disruption.Preview;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What {@code status}, {@code health} and {@code plan} all show of an outage.
 *
 * @param warnings what the service says of it in Events, such as what the policy does and what it cannot
 */
public record OutageReport(
        List<MarkedMachine> marked,
        List<OutageOutlook> outages,
        List<String> warnings,
        List<String> brief,
        Map<String, WorkloadImpact> workloads) {
    public static OutageReport of(ClusterState state, Preview preview) {
        return new OutageReport(
                MarkedMachine.in(state),
                preview.outages(),
                preview.warnings(),
                preview.briefWarnings(),
                Outage.impactsOf(state.context().outages().values()));
    }

    public List<String> lines() {
        Map<String, List<String>> groups = new TreeMap<>();
        for (MarkedMachine one : marked) {
            String heading = (one.state().equals("held") ? "Held" : "Detached") + " (" + one.reason() + ") in "
                    + one.machine().zone();
            groups.computeIfAbsent(heading, first -> new ArrayList<>())
                    .add(one.machine().name() + (one.machine().deleting() ? " (being deleted)" : ""));
        }
        List<String> lines =
                new ArrayList<>(outages.stream().map(OutageOutlook::line).toList());
        workloads.values().forEach(impact -> lines.addAll(impact.lines()));
        lines.addAll(brief);
        groups.forEach((heading, names) -> lines.add(heading + ": " + Text.list(names)));
        return lines;
    }

    public void addTo(ObjectNode json) {
        warnings.forEach(warning -> json.withArrayProperty("warnings").add(warning));
        outages.forEach(outage -> json.withArrayProperty("outages")
                .addObject()
                .put("domain", outage.domain())
                .put("since", outage.since().toString())
                .put("next", outage.next()));
        workloads.forEach((domain, impact) -> json.withArrayProperty("workloads")
                .addObject()
                .put("domain", domain)
                .setAll(impact.write().removeNulls()));
        marked.forEach(one -> json.withArrayProperty(one.state())
                .addObject()
                .put("name", one.machine().name())
                .put("domain", one.machine().zone())
                .put("reason", one.reason())
                .put("since", one.since().toString()));
    }
}
