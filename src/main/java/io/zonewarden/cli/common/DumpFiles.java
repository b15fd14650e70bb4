package io.zonewarden.cli.common;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.state.Dump;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.ManifestException;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.platform.yaml.Sources;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads the files of {@code -f}, and names the cause where they hold nothing that can be judged. */
final class DumpFiles {
    /** kubectl prints about 8 kB of JSON for a Machine. */
    private static final int MEBIBYTES = 512;

    private static final String COMMAND =
            "kubectl get clusters.cluster.x-k8s.io,machines.cluster.x-k8s.io,machinesets.cluster.x-k8s.io,machinedeployments.cluster.x-k8s.io -A -o json";

    /** By how a file begins. A byte that is no text reads as NUL. */
    private static final Map<Pattern, String> MISTAKES = Map.of(
            Pattern.compile("(?s)(\\x1f\\x00|PK\\x03\\x04|BZh|\\x007zXZ|\\(\\x00/\\x00|.{257}ustar).*"),
                    "it is an archive; unpack it first",
            Pattern.compile("(?s)\\s*(Warning|W\\d{4} [\\d:.]+ .*?|[Ee]rror( from server.*?)?): .*"),
                    "it begins with a message of kubectl's; remove that line, and leave 2>&1 out of the command",
            Pattern.compile("(?s)\\s*(NAMESPACE +)?NAME {2,}[A-Z].*"), "it is kubectl's table; add -o json",
            Pattern.compile("(?s)\\s*Name: {2,}\\S+\\s+(Namespace|Labels): .*"),
                    "it is the output of kubectl describe; use kubectl get with -o json");

    private final Set<String> otherClusterGroups = new TreeSet<>();
    private final String namespace;
    private final Consumer<String> warnings;
    private final Dump dump;
    private int objects;

    /** @param namespace of the objects that name none */
    DumpFiles(String namespace, Consumer<String> warnings) {
        this.namespace = namespace;
        this.warnings = warnings;
        this.dump = new Dump(warnings);
    }

    Dump read(List<String> arguments) {
        List<Source> sources = Sources.find(arguments, System.in, path -> false);
        sources.forEach(source -> read(source.upTo(MEBIBYTES)));
        if (!dump.hasClusters()) {
            throw new CommandFailure("no Cluster of Cluster API in " + String.join(", ", arguments) + ": "
                    + whyNone(sources) + ". To make a dump, run: " + COMMAND);
        }
        dump.missingClusters()
                .forEach((cluster, machines) -> warnings.accept(Text.count(machines, "Machine") + " of Cluster "
                        + cluster + " left out, as that Cluster is not in the dump"));
        return dump;
    }

    private void read(Source source) {
        int before = objects;
        try {
            source.read(document -> add(document.root().deepCopy()));
        } catch (ManifestException e) {
            if (e.kind() == ManifestException.Kind.SYNTAX) {
                refuseMistake(source);
            }
            throw e;
        }
        if (objects == before) {
            refuseMistake(source);
        }
    }

    private void add(JsonNode object) {
        String group = Resource.groupOf(Json.text(object, "apiVersion"));
        if (Json.text(object, "kind").equals("Cluster") && !group.equals(ApiVersion.GROUP)) {
            otherClusterGroups.add(group);
        }
        objects += object.has("kind") ? 1 : 0;
        dump.add(object, namespace);
    }

    private static void refuseMistake(Source source) {
        String head = source.head();
        String start = head.substring(0, Math.min(head.length(), 1_000));
        MISTAKES.forEach((pattern, cause) -> {
            if (pattern.matcher(start).matches()) {
                throw new CommandFailure(source.name() + " is no dump: " + cause);
            }
        });
    }

    private String whyNone(List<Source> sources) {
        if (!otherClusterGroups.isEmpty()) {
            return "its Clusters are those of " + Text.list(List.copyOf(otherClusterGroups));
        }
        if (sources.isEmpty()) {
            return "the folder has no YAML or JSON file";
        }
        return objects == 0
                ? "it is empty, or holds no Kubernetes object"
                : "it has " + Text.count(objects, "object") + " of other kinds";
    }
}
