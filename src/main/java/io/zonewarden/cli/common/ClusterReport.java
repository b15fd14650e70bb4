package io.zonewarden.cli.common;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.io.PrintWriter;
import java.util.List;

/** What a command has to say about one Cluster, for people and for programs. */
public interface ClusterReport {
    List<String> lines();

    ObjectNode toJson();

    static void print(List<? extends ClusterReport> reports, boolean json, PrintWriter out) {
        print(reports, Json.object(), json, out);
    }

    /** @param all the fields that stand beside the Clusters in JSON */
    static void print(List<? extends ClusterReport> reports, ObjectNode all, boolean json, PrintWriter out) {
        if (json) {
            ArrayNode clusters = all.putArray("clusters");
            reports.forEach(report -> clusters.add(report.toJson()));
            out.println(all.toPrettyString());
            return;
        }
        for (int i = 0; i < reports.size(); i++) {
            if (i > 0) {
                out.println();
            }
            reports.get(i).lines().forEach(line -> out.println(Text.printable(line)));
        }
    }
}
