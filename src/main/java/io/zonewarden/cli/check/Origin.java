package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where an object comes from, which decides its namespace and which other objects belong with it.
 *
 * @param file absolute
 * @param isPatch whether the object is only part of one
 */
record Origin(Path file, Optional<Build> build, boolean isPatch) {
    static final String MAY_BE_PATCHED = "only a warning, as a kustomize patch may change this; --render tells";

    /** They are on the path of so many fields that a patch which mentions them says nothing. */
    private static final Set<String> COMMON_FIELDS = Set.of(
            "spec",
            "template",
            "jobTemplate",
            "metadata",
            "labels",
            "containers",
            "initContainers",
            "name",
            "kind",
            "type",
            "apiVersion");

    Path folder() {
        return Objects.requireNonNullElse(file.getParent(), file);
    }

    /** The namespace that kustomize sets, if it sets one. It also renames a Namespace to that. */
    Optional<String> imposedNamespace() {
        return build.map(Build::namespace).filter(namespace -> !namespace.isEmpty());
    }

    String namespaceOf(JsonNode object) {
        String own = Key.of(object).namespace();
        return imposedNamespace().orElse(own.isEmpty() ? "default" : own);
    }

    /** Whether a patch for this object mentions one of these fields. */
    boolean mayPatch(JsonNode object, Collection<String> fields) {
        return patchesFor(object).anyMatch(patch -> patch.mayChange(fields));
    }

    Stream<Patch> patchesFor(JsonNode object) {
        return build.filter(unused -> !isPatch).map(Build::patches).orElse(List.of()).stream()
                .filter(patch -> patch.targets(object));
    }

    /** Whether a patch for this object may change what a finding is about. */
    boolean mayPatch(JsonNode object, Finding finding) {
        List<String> fields = finding.path().steps().stream()
                .flatMap(step -> step instanceof FieldPath.Name field ? Stream.of(field.name()) : Stream.empty())
                .filter(name -> !COMMON_FIELDS.contains(name))
                .toList();
        // A patch can set a missing field through its parent. One that is there stays unless it is named or replaced.
        boolean byParent = finding.path().in(object).isMissingNode();
        List<String> names = fields.subList(Math.max(0, fields.size() - (byParent ? 2 : 1)), fields.size());
        List<String> parents = fields.subList(0, Math.max(0, fields.size() - 1));
        boolean aboutLabels = finding.path().toString().matches("(?i).*(labels|selector).*");
        // A patch that adds an external etcd makes an even number of replicas right.
        return patchesFor(object)
                        .filter(patch -> aboutLabels || !patch.onlyLabels())
                        .anyMatch(patch -> patch.mayChange(names) || patch.mayReplace(parents))
                || (finding.rule() == Rule.CONTROL_PLANE_REPLICAS && mayPatch(object, List.of("external")));
    }
}
