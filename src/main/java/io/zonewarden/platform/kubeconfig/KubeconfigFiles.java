package io.zonewarden.platform.kubeconfig;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.yaml.ManifestException;
import io.zonewarden.platform.yaml.Source;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Kubeconfigs merged as kubectl does: the first file to use a name gives the whole entry. */
final class KubeconfigFiles {
    private final List<KubeconfigEntry> files;

    KubeconfigFiles(List<Path> paths) {
        files = paths.stream().flatMap(path -> parse(path).stream()).toList();
    }

    /** Those that are not empty. */
    List<Path> paths() {
        return files.stream().map(KubeconfigEntry::file).toList();
    }

    /** As they are now. A pipe can be read only once. */
    KubeconfigFiles reread() {
        return paths().stream().allMatch(Files::isRegularFile) ? new KubeconfigFiles(paths()) : this;
    }

    String currentContext() {
        return files.stream()
                .map(file -> file.text("current-context"))
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElseThrow(() -> new KubeconfigException(this + " has no current-context: set one"));
    }

    /** @param kind context, cluster or user */
    Map<String, KubeconfigEntry> named(String kind) {
        Map<String, KubeconfigEntry> merged = new LinkedHashMap<>();
        files.forEach(file -> named(file, kind).forEach(merged::putIfAbsent));
        return merged;
    }

    @Override
    public String toString() {
        return paths().stream().map(Path::toString).collect(Collectors.joining(", "));
    }

    private static Map<String, KubeconfigEntry> named(KubeconfigEntry file, String kind) {
        Map<String, KubeconfigEntry> entries = new LinkedHashMap<>();
        for (KubeconfigEntry item : file.children(kind + "s")) {
            String name = item.text("name");
            String prefix = kind + " \"" + name + "\": ";
            KubeconfigEntry entry =
                    new KubeconfigEntry(file.file(), prefix, item.child(kind).fields());
            if (entries.put(name, entry) != null) {
                throw file.invalid(kind + "s", "has the name \"" + name + "\" twice: remove one");
            }
        }
        return entries;
    }

    private static Optional<KubeconfigEntry> parse(Path file) {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new KubeconfigException("cannot read the kubeconfig " + file + ": check its path and permissions");
        }
        String refusal = file + " is not a kubeconfig: ";
        try {
            Optional<JsonNode> first = Source.of(file).objects().stream().findFirst();
            if (!first.map(JsonNode::isObject).orElse(true)) {
                throw new KubeconfigException(refusal + "it has no clusters, users and contexts; check the path");
            }
            return first.map(fields -> new KubeconfigEntry(file, "", fields));
        } catch (ManifestException e) {
            // The parser's message may quote the file, which holds credentials.
            throw new KubeconfigException(refusal + "correct its YAML or JSON near line "
                    + e.position().line());
        }
    }
}
