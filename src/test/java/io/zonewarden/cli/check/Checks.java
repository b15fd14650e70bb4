package io.zonewarden.cli.check;

import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.platform.yaml.Variables;
import io.zonewarden.webhook.clusterspec.findings.RuleSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs the checker with its defaults. */
final class Checks {
    private Checks() {}

    static List<Diagnostic> diagnostics(Source source, boolean noHosts) {
        CheckOptions options = new CheckOptions(
                new RuleSettings(Set.of(), Set.of()),
                Optional.empty(),
                Optional.empty(),
                false,
                noHosts,
                Variables.NONE,
                false,
                List.of());
        List<Diagnostic> found = new ArrayList<>();
        new Checker(options, new Environment(Map.of())).run(List.of(source), found::add);
        return found;
    }

    static List<Diagnostic> diagnostics(String text) {
        return diagnostics(Source.of("input.yaml", text), false);
    }

    /** Each finding as "severity rule field", joined by ", ". */
    static String brief(String text) {
        return String.join(
                ", ",
                diagnostics(text).stream()
                        .map(Diagnostic::finding)
                        .map(found ->
                                (found.severity().label() + " " + found.rule().id() + " " + found.path()).strip())
                        .toList());
    }
}
