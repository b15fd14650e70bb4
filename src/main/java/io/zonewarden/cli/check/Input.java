package io.zonewarden.cli.check;

import io.zonewarden.platform.yaml.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A source, and what the folders around it say about it.
 *
 * @param origins one for each kustomize build that uses it, and at least one
 * @param isFile false for a pipe, in which a variable is a step that was forgotten
 * @param inFolder whether it was only found in a folder, and may be meant for some other tool
 */
record Input(Source source, List<Origin> origins, boolean isFile, boolean inFolder) {
    static Input of(Source source, Kustomizations kustomizations) {
        Path file = pathOf(source).orElseGet(() -> Path.of("-").toAbsolutePath());
        boolean patch = kustomizations.isPatch(file);
        List<Origin> origins = kustomizations.buildsOf(file).stream()
                .map(build -> new Origin(file, Optional.of(build), patch))
                .toList();
        return new Input(
                source,
                origins.isEmpty() ? List.of(new Origin(file, Optional.empty(), patch)) : origins,
                source.file().isPresent(),
                source.inFolder());
    }

    static Optional<Path> pathOf(Source source) {
        return source.file().map(file -> file.toAbsolutePath().normalize());
    }

    /** A path as the user would write it. */
    static String display(Path absolute) {
        Path here = Path.of("").toAbsolutePath();
        return absolute.equals(here)
                ? "."
                : (absolute.startsWith(here) ? here.relativize(absolute) : absolute).toString();
    }
}
