package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.Document;
import io.zonewarden.platform.yaml.ManifestException;
import io.zonewarden.platform.yaml.Position;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.podsecurity.PodSecurity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One run of {@code check}. The first pass indexes the objects that others depend on, and the second runs the rules.
 * Documents are kept between the passes while they fit in memory, and read again otherwise.
 */
public final class Checker {
    private static final int MOST_VALUES_KEPT = 150_000;
    private static final int LONGEST_NAME = 253;

    private final CheckOptions options;
    private final Environment environment;
    private final PodSecurity security;

    public Checker(CheckOptions options, Environment environment) {
        this.options = options;
        this.environment = environment;
        this.security = PodRules.securityIn(environment);
    }

    /** Diagnostics come in the order of the sources, and by position within a document. */
    public Summary run(List<Source> sources, Consumer<Diagnostic> receiver) {
        Run run = new Run(new Tally(receiver));
        List<Input> inputs = options.render()
                ? Inputs.rendered(sources, new Renderer(environment, options.kustomizeOptions()))
                : Inputs.unrendered(sources, run::report);
        inputs.stream().map(run::index).toList().forEach(run::check);
        return run.tally.summary(sources.size());
    }

    /** @param documents those that have rules; empty if they must be read again */
    private record Indexed(Input input, Optional<List<Document>> documents, Optional<ManifestException> failure) {}

    private final class Run {
        private final Tally tally;
        private final DocumentChecker rules = new DocumentChecker(options, new PodRules(options, security));
        private long valuesKept;

        Run(Tally tally) {
            this.tally = tally;
        }

        Indexed index(Input input) {
            List<Document> kept = new ArrayList<>();
            long before = valuesKept;
            Optional<ManifestException> failure = read(input, document -> {
                JsonNode object = TypeSpelling.corrected(document.root());
                input.origins().forEach(origin -> rules.index(object, origin));
                if (DocumentType.of(object, input, options.noHosts()).isEmpty()) {
                    tally.skipped(TypeSpelling.describe(object));
                    return;
                }
                valuesKept += document.size();
                if (valuesKept <= MOST_VALUES_KEPT) {
                    kept.add(document);
                }
            });
            boolean whole = valuesKept <= MOST_VALUES_KEPT;
            valuesKept = whole ? valuesKept : before;
            return new Indexed(input, whole ? Optional.of(kept) : Optional.empty(), failure);
        }

        void check(Indexed indexed) {
            Input input = indexed.input();
            Notices.UnknownValues unknown = new Notices.UnknownValues();
            Consumer<Document> visitor = document -> check(input, document, unknown);
            indexed.documents().ifPresent(documents -> documents.forEach(visitor));
            Optional<ManifestException> failure =
                    indexed.documents().isPresent() ? indexed.failure() : read(input, visitor);
            unknown.notice().ifPresent(this::report);
            failure.ifPresent(e -> Notices.forFailure(input, e).ifPresentOrElse(this::report, () -> {
                // No setting hides this, as the rest of the file went unchecked.
                tally.unread();
                tally.report(new Diagnostic(input.source().name(), e.position(), "", Finding.of(e)));
            }));
        }

        private void check(Input input, Document document, Notices.UnknownValues unknown) {
            JsonNode root = document.root();
            Optional<DocumentType> type = DocumentType.of(TypeSpelling.corrected(root), input, options.noHosts());
            if (type.isEmpty()) {
                return;
            }
            tally.checked();
            String file = input.source().name();
            String kind = Json.text(root, "kind");
            String object = kind.isEmpty()
                    ? ""
                    : kind + "/" + Text.truncate(Key.of(root).name(), LONGEST_NAME);
            List<Diagnostic> diagnostics = new ArrayList<>();
            for (Finding finding : rules.check(root, type.get(), input.origins())) {
                Position position = document.positionOf(finding.path());
                if (!Notices.isExpectedPlaceholder(input, type.get(), finding)) {
                    diagnostics.add(new Diagnostic(file, position, object, finding));
                } else if (PodRules.decidesSecurity(type.get(), finding)) {
                    diagnostics.add(new Diagnostic(file, position, object, finding.asWarning()));
                } else {
                    unknown.add(new Diagnostic(file, position, object, finding));
                }
            }
            document.repeatedKeys()
                    .forEach(key -> diagnostics.add(new Diagnostic(file, key.again(), object, Finding.of(key))));
            diagnostics.sort(Comparator.comparing(Diagnostic::position));
            diagnostics.forEach(this::report);
        }

        void report(Diagnostic diagnostic) {
            options.rules()
                    .apply(List.of(diagnostic.finding()))
                    .forEach(finding -> tally.report(
                            new Diagnostic(diagnostic.file(), diagnostic.position(), diagnostic.object(), finding)));
        }

        private Optional<ManifestException> read(Input input, Consumer<Document> visitor) {
            try {
                boolean kustomized = input.source().file().isPresent()
                        && input.origins().get(0).build().isPresent();
                input.source().read(kustomized ? options.variables().afterKustomize() : options.variables(), visitor);
                return Optional.empty();
            } catch (ManifestException e) {
                return Optional.of(e);
            }
        }
    }
}
