package io.zonewarden.cli.common;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** What a command has to say about one Cluster, for people and for programs. */
public interface ClusterReport {
    List<String> lines();

    ObjectNode toJson();

    /** @param all the fields that stand beside the Clusters in JSON */
    static void print(List<? extends ClusterReport> reports, ObjectNode all, OutputOption output) {
        if (output.json()) {
            ArrayNode clusters = all.putArray("clusters");
            reports.forEach(report -> clusters.add(report.toJson()));
            output.print(all);
            return;
        }
        for (int i = 0; i < reports.size(); i++) {
            if (i > 0) {
                output.out().println();
            }
            output.print(reports.get(i).lines());
        }
    }
}
