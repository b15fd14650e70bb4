package io.zonewarden.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.disruption.Marked;
import io.zonewarden.disruption.Preview;
import io.zonewarden.snapshot.ClusterSnapshot;
import io.zonewarden.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What {@code status}, {@code health} and {@code plan} all show of an outage.
 *
 * @param warnings what the service says of it in Events, such as what the policy does and what it cannot
 */
record OutageReport(List<Marked> marked, List<String> warnings) {
    static OutageReport of(ClusterSnapshot snapshot, Preview preview) {
        return new OutageReport(Marked.in(snapshot), preview.warnings());
    }

    List<String> lines() {
        Map<String, List<String>> groups = new TreeMap<>();
        for (Marked one : marked) {
            String heading = (one.state().equals("held") ? "Held" : "Detached") + " (" + one.reason() + ") in "
                    + one.machine().zone();
            groups.computeIfAbsent(heading, first -> new ArrayList<>())
                    .add(one.machine().key().name() + (one.machine().deleting() ? " (being deleted)" : ""));
        }
        List<String> lines = new ArrayList<>(warnings);
        groups.forEach((heading, names) -> lines.add(heading + ": " + Text.list(names)));
        return lines;
    }

    void addTo(ObjectNode json) {
        warnings.forEach(warning -> json.withArrayProperty("warnings").add(warning));
        marked.forEach(one -> json.withArrayProperty(one.state())
                .addObject()
                .put("name", one.machine().key().name())
                .put("domain", one.machine().zone())
                .put("reason", one.reason())
                .put("since", one.since().toString()));
    }
}
