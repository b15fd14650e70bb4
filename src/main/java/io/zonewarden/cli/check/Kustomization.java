package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.ManifestException;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.platform.yaml.Variables;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The little of a kustomization that decides how a file is checked. Paths are absolute.
 *
 * @param resources files and folders
 * @param components folders, whose patches apply to all that this kustomization builds
 */
record Kustomization(
        Path folder,
        boolean isComponent,
        String namespace,
        List<Path> resources,
        List<Path> components,
        List<Path> patchFiles,
        List<Patch> patches) {
    private static final List<String> NAMES = List.of("kustomization.yaml", "kustomization.yml", "Kustomization");

    static Optional<Path> fileIn(Path folder) {
        return NAMES.stream().map(folder::resolve).filter(Files::isRegularFile).findFirst();
    }

    static Optional<Kustomization> in(Path folder) {
        return fileIn(folder)
                .flatMap(file -> objects(Source.of(file)).stream().findFirst())
                .map(json -> parse(folder, json));
    }

    private static Kustomization parse(Path folder, JsonNode json) {
        List<Path> patchFiles = new ArrayList<>();
        List<Patch> patches = new ArrayList<>();
        for (String list : List.of("patches", "patchesStrategicMerge", "patchesJson6902")) {
            for (JsonNode entry : json.path(list)) {
                Optional<Path> file = resolve(folder, entry.isTextual() ? entry : entry.path("path"))
                        .filter(Files::isRegularFile);
                file.ifPresent(patchFiles::add);
                List<JsonNode> content = objects(file.map(Source::of)
                        .orElseGet(
                                () -> Source.of("patch", Json.text(entry.isTextual() ? entry : entry.path("patch")))));
                if (entry.path("target").isObject()) {
                    patches.add(Patch.of(entry.path("target"), content, file.isEmpty()));
                } else {
                    content.forEach(
                            object -> patches.add(Patch.of(entry.path("target"), List.of(object), file.isEmpty())));
                }
            }
        }
        patches.addAll(transformers(json));
        return new Kustomization(
                folder,
                Json.text(json, "kind").equals("Component"),
                Json.text(json, "namespace"),
                paths(folder, json, "resources", "bases", "components"),
                paths(folder, json, "components"),
                patchFiles,
                patches);
    }

    /** Settings that change fields as a patch does. */
    private static List<Patch> transformers(JsonNode json) {
        List<Patch> patches = new ArrayList<>();
        if (json.has("namePrefix") || json.has("nameSuffix")) {
            patches.add(new Patch("MachineDeployment", "", Set.of(Names.DEPLOYMENT_NAME)));
        }
        if (json.has("labels") || json.has("commonLabels")) {
            patches.add(Patch.ofLabels(List.of(json.path("labels"), json.path("commonLabels"))));
        }
        json.path("replicas")
                .forEach(entry -> patches.add(new Patch("", Json.text(entry, "name"), Set.of("replicas"))));
        for (JsonNode replacement : json.path("replacements")) {
            for (JsonNode target : replacement.path("targets")) {
                Set<String> fields = Json.strings(target.path("fieldPaths")).stream()
                        .flatMap(path -> Arrays.stream(path.split("\\.")))
                        .collect(Collectors.toSet());
                patches.add(new Patch(Json.text(target.at("/select/kind")), "", fields));
            }
        }
        return patches;
    }

    private static List<Path> paths(Path folder, JsonNode json, String... lists) {
        return Arrays.stream(lists)
                .flatMap(list -> json.path(list).valueStream())
                .flatMap(entry -> resolve(folder, entry).stream())
                .toList();
    }

    private static Optional<Path> resolve(Path folder, JsonNode relative) {
        String text = Json.text(relative);
        try {
            return text.isEmpty()
                    ? Optional.empty()
                    : Optional.of(folder.resolve(text).normalize());
        } catch (InvalidPathException notAPath) {
            return Optional.empty();
        }
    }

    /** A file that cannot be read is reported when it is checked itself. */
    private static List<JsonNode> objects(Source source) {
        List<JsonNode> objects = new ArrayList<>();
        try {
            source.read(Variables.NONE, document -> objects.add(document.root()));
            return objects;
        } catch (ManifestException unreadable) {
            return List.of();
        }
    }
}
