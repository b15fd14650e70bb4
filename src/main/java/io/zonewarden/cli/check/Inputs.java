package io.zonewarden.cli.check;

import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.ManifestException;
import io.zonewarden.platform.yaml.Position;
import io.zonewarden.platform.yaml.Source;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Decides what is checked of a repository: its files, less the templates of charts, or what its tools render. */
final class Inputs {
    private static final String CHART = "Chart.yaml";

    private Inputs() {}

    /** @param notices gets one for each chart whose templates are left out */
    static List<Input> unrendered(List<Source> sources, Consumer<Diagnostic> notices) {
        Map<Path, Integer> charts = new LinkedHashMap<>();
        List<Source> kept = new ArrayList<>();
        for (Source source : sources) {
            Input.pathOf(source)
                    .filter(file -> source.inFolder())
                    .flatMap(Inputs::chartOfTemplate)
                    .ifPresentOrElse(chart -> charts.merge(chart, 1, Integer::sum), () -> kept.add(source));
        }
        charts.forEach((chart, templates) -> notices.accept(Notices.about(
                Input.display(chart.resolve(CHART)),
                Position.START,
                "skipped " + Text.count(templates, "template") + " of this chart; pass --render, or run: helm template "
                        + Input.display(chart) + " | zonewarden check -")));
        return inputs(kept);
    }

    /** Each outermost kustomization and each chart is rendered, and stands in for the files that it is made of. */
    static List<Input> rendered(List<Source> sources, Renderer renderer) {
        List<Path> files = files(sources);
        List<Path> folders = files.stream().map(Path::getParent).distinct().toList();
        Set<Path> given = new HashSet<>(files);
        List<Path> kustomized = folders.stream()
                .filter(folder -> Kustomization.fileIn(folder)
                        .filter(file -> given.contains(file) || file.endsWith("Kustomization"))
                        .isPresent())
                .toList();
        Kustomizations kustomizations = Kustomizations.in(kustomized);
        List<Input> inputs = new ArrayList<>(inputs(sources.stream()
                .filter(source -> Input.pathOf(source)
                        .filter(file -> chartOfTemplate(file)
                                        .filter(chart -> source.inFolder() || given.contains(chart.resolve(CHART)))
                                        .isPresent()
                                || kustomizations.buildsOf(file).stream()
                                        .anyMatch(build -> kustomizations.isRoot(build.root())))
                        .isEmpty())
                .toList()));
        kustomized.stream()
                .filter(kustomizations::isRoot)
                .forEach(folder -> inputs.add(renderer.render(folder, "kustomize", "build")));
        folders.stream()
                .filter(folder -> given.contains(folder.resolve(CHART)) && isInstallable(folder))
                .forEach(folder -> inputs.add(renderer.render(folder, "helm", "template")));
        return inputs;
    }

    private static List<Input> inputs(List<Source> sources) {
        Kustomizations kustomizations = Kustomizations.around(files(sources));
        return sources.stream().map(source -> Input.of(source, kustomizations)).toList();
    }

    private static List<Path> files(List<Source> sources) {
        return sources.stream().flatMap(source -> Input.pathOf(source).stream()).toList();
    }

    private static Optional<Path> chartOfTemplate(Path file) {
        for (Path folder = file.getParent(); folder != null; folder = folder.getParent()) {
            if (folder.endsWith("templates") && Files.isRegularFile(folder.resolveSibling(CHART))) {
                return Optional.ofNullable(folder.getParent());
            }
        }
        return Optional.empty();
    }

    /** Helm renders a subchart with its parent, and a library not at all. */
    private static boolean isInstallable(Path chart) {
        Path parent = chart.getParent();
        if (parent != null && parent.endsWith("charts") && Files.isRegularFile(parent.resolveSibling(CHART))) {
            return false;
        }
        try {
            return Source.of(chart.resolve(CHART)).objects().stream()
                    .noneMatch(json -> Json.text(json, "type").equals("library"));
        } catch (ManifestException reportedElsewhere) {
            return false;
        }
    }
}
