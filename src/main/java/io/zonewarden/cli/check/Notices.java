package io.zonewarden.cli.check;

import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.ManifestException;
import io.zonewarden.platform.yaml.Position;
import io.zonewarden.platform.yaml.Template;
import io.zonewarden.platform.yaml.Variables;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which templates fail a run, and words the notices for the others. */
final class Notices {
    private static final int MOST_NAMES_SHOWN = 10;

    /** A line that starts with a template's action, which no YAML or JSON document of Kubernetes has. */
    private static final Pattern ACTION_LINE =
            Pattern.compile("(?m)^[ \\t]*+(\\{\\{-? ?(if|range|with|define|end)\\b|\\{%|<%|%\\{)");

    private Notices() {}

    static Diagnostic about(String file, Position position, String message) {
        return new Diagnostic(file, position, "", new Finding(Rule.NOT_CHECKED, FieldPath.ROOT, message, ""));
    }

    /** A notice, if the source was only found in a folder and is a template or is meant for another tool. */
    static Optional<Diagnostic> forFailure(Input input, ManifestException failure) {
        if (!input.inFolder() || failure.kind() == ManifestException.Kind.UNREADABLE) {
            return Optional.empty();
        }
        String name = input.source().name();
        if (failure.kind() == ManifestException.Kind.TEMPLATE) {
            return Optional.of(about(name, failure.position(), "skipped from here on: " + failure.problem()));
        }
        String text;
        try {
            text = input.source().head();
        } catch (ManifestException tooLarge) {
            return Optional.empty();
        }
        if (ACTION_LINE.matcher(text).find()) {
            return Optional.of(about(
                    name,
                    failure.position(),
                    "skipped from here on: this is a template; render it, and pipe that to zonewarden check -"));
        }
        // tsconfig.json has comments, and a lock file is past the limits.
        boolean usualElsewhere = failure.kind() == ManifestException.Kind.LIMIT
                || name.toLowerCase(Locale.ROOT).endsWith(".json");
        return usualElsewhere
                        && Stream.of("apiVersion", "hosts", "pod_network_cidr").noneMatch(text::contains)
                ? Optional.of(about(
                        name,
                        failure.position(),
                        "skipped, as it holds no Kubernetes object and cannot be parsed: " + failure.problem()))
                : Optional.empty();
    }

    /** Whether a finding only says that a value is not known yet, in a file where that is usual. */
    static boolean isExpectedPlaceholder(Input input, DocumentType type, Finding finding) {
        boolean variable = Template.in(finding.subject()).equals(Optional.of(Template.VARIABLES));
        return finding.rule() == Rule.UNRENDERED_TEMPLATE
                && (input.inFolder() || (input.isFile() && variable && type != DocumentType.PHAROS));
    }

    /** The unknown values of one file, which share one notice. */
    static final class UnknownValues {
        private final Set<String> names = new TreeSet<>();
        private @Nullable Diagnostic first;

        void add(Diagnostic placeholder) {
            first = first == null ? placeholder : first;
            if (names.size() <= MOST_NAMES_SHOWN) {
                names.addAll(Variables.namesIn(placeholder.finding().subject()));
            }
        }

        Optional<Diagnostic> notice() {
            String shown = names.stream()
                            .limit(MOST_NAMES_SHOWN)
                            .map(name -> Text.truncate(name, 100))
                            .collect(Collectors.joining(", "))
                    + (names.size() > MOST_NAMES_SHOWN ? " and more" : "");
            return Optional.ofNullable(first)
                    .map(found -> about(
                            found.file(),
                            found.position(),
                            names.isEmpty()
                                    ? "not checked: " + found.finding().describe()
                                    : "the rules that need " + shown
                                            + " did not run; give values with --var NAME=VALUE or --var-file FILE"));
        }
    }
}
