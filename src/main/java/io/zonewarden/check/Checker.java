package io.zonewarden.check;

import io.zonewarden.clusterspec.findings.Finding;
import io.zonewarden.clusterspec.findings.RepeatedKeys;
import io.zonewarden.clusterspec.findings.Rule;
import io.zonewarden.clusterspec.findings.RuleSettings;
import io.zonewarden.config.Environment;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.manifest.Document;
import io.zonewarden.manifest.FieldPath;
import io.zonewarden.manifest.ManifestException;
import io.zonewarden.manifest.Source;
import io.zonewarden.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * One run of {@code check}. No document is kept. A first pass is usually the only one; a second is made when a
 * Namespace or Cluster came after something that depends on it, or when there are too many findings to hold.
 */
public final class Checker {
    private static final int MOST_HELD = 10_000;
    private static final int LONGEST_NAME = 253;

    private final RuleSettings rules;
    private final Inspector inspector;

    public Checker(CheckOptions options, Environment environment) {
        this.rules = options.rules();
        this.inspector = new Inspector(options, environment);
    }

    /** Diagnostics come in the order of the sources, and by position within a document. */
    public Summary run(List<Source> sources, Consumer<Diagnostic> receiver) {
        List<Diagnostic> held = new ArrayList<>();
        Pass first = new Pass(diagnostic -> {
            if (held.size() <= MOST_HELD) {
                held.add(diagnostic);
            }
        });
        Summary summary = first.over(sources, (source, document) -> {
            inspector.learn(document.root());
            if (held.size() <= MOST_HELD && !inspector.judgedTooEarly()) {
                first.check(source, document);
            }
        });
        if (held.size() <= MOST_HELD && !inspector.judgedTooEarly()) {
            held.forEach(receiver);
            return summary;
        }
        Pass second = new Pass(receiver);
        return second.over(sources, second::check);
    }

    private final class Pass {
        private final Consumer<Diagnostic> receiver;
        private int checked;
        private int skipped;
        private long errors;
        private long warnings;

        Pass(Consumer<Diagnostic> receiver) {
            this.receiver = receiver;
        }

        Summary over(List<Source> sources, BiConsumer<Source, Document> visitor) {
            int unread = 0;
            for (Source source : sources) {
                try {
                    source.read(document -> visitor.accept(source, document));
                } catch (ManifestException e) {
                    unread++;
                    report(new Diagnostic(
                            source.name(), e.position(), "", new Finding(Rule.of(e), FieldPath.ROOT, e.problem(), "")));
                }
            }
            return new Summary(sources.size(), checked, skipped, unread, errors, warnings);
        }

        void check(Source source, Document document) {
            Optional<List<Finding>> findings = inspector.inspect(document.root(), source.name());
            if (findings.isEmpty()) {
                skipped++;
                return;
            }
            checked++;
            String kind = Json.text(document.root(), "kind");
            String object = kind.isEmpty()
                    ? ""
                    : kind + "/" + Text.truncate(Key.of(document.root()).name(), LONGEST_NAME);
            List<Diagnostic> diagnostics = new ArrayList<>();
            for (Finding finding : rules.apply(findings.get())) {
                diagnostics.add(new Diagnostic(source.name(), document.positionOf(finding.path()), object, finding));
            }
            for (Document.RepeatedKey key : document.repeatedKeys()) {
                rules.apply(List.of(RepeatedKeys.finding(key)))
                        .forEach(finding ->
                                diagnostics.add(new Diagnostic(source.name(), key.again(), object, finding)));
            }
            diagnostics.sort(Comparator.comparing(Diagnostic::position));
            diagnostics.forEach(this::report);
        }

        private void report(Diagnostic diagnostic) {
            if (diagnostic.finding().isError()) {
                errors++;
            } else {
                warnings++;
            }
            receiver.accept(diagnostic);
        }
    }
}
