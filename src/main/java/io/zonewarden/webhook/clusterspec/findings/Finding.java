package io.zonewarden.webhook.clusterspec.findings;

import io.zonewarden.platform.yaml.Document;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.ManifestException;
import java.util.List;
import java.util.stream.Stream;

/**
 * One thing that is wrong.
 *
 * @param message what is wrong, then the remedy; without the path
 * @param subject what it is about, in words that stay the same when other parts of the object change
 */
public record Finding(Rule rule, Severity severity, FieldPath path, String message, String subject) {

    /** Equal for the same fault in two versions of an object, even if its list was reordered. */
    public record Identity(Rule rule, List<FieldPath.Step> fields, String subject) {}

    public Finding(Rule rule, FieldPath path, String message, String subject) {
        this(rule, rule.severity(), path, message, subject);
    }

    /** A key written twice silently loses its first value, which may be a whole section. */
    public static Finding of(Document.RepeatedKey repeated) {
        return new Finding(
                Rule.REPEATED_KEY,
                FieldPath.ROOT,
                "the key " + Findings.quote(repeated.key()) + " is repeated, so its value on line "
                        + repeated.first().line() + " is lost; merge the two, or remove one",
                repeated.key());
    }

    /** Why a source could not be read to its end. */
    public static Finding of(ManifestException failure) {
        Rule rule = switch (failure.kind()) {
            case UNREADABLE -> Rule.UNREADABLE;
            case SYNTAX -> Rule.SYNTAX;
            case TEMPLATE -> Rule.UNRENDERED_TEMPLATE;
            case LIMIT -> Rule.INPUT_LIMIT;
        };
        return new Finding(rule, FieldPath.ROOT, failure.problem(), "");
    }

    public Identity identity() {
        return new Identity(
                rule,
                path.steps().stream().filter(FieldPath.Name.class::isInstance).toList(),
                subject);
    }

    public boolean isError() {
        return severity == Severity.ERROR;
    }

    public Finding asWarning() {
        return new Finding(rule, Severity.WARNING, path, message, subject);
    }

    /** An error as a warning that says why it is let through. */
    public Finding excused(String reason) {
        return isError() ? noting(reason).asWarning() : this;
    }

    /** The same finding, with a remark in brackets. */
    public Finding noting(String remark) {
        return new Finding(rule, severity, path, message + " (" + remark + ")", subject);
    }

    /** The same finding, for an object that is embedded in another at this path. */
    public Finding under(FieldPath parent) {
        FieldPath whole = new FieldPath(
                Stream.concat(parent.steps().stream(), path.steps().stream()).toList());
        return new Finding(rule, severity, whole, message, subject);
    }

    /** The path and the message. */
    public String describe() {
        return path.steps().isEmpty() ? message : path + ": " + message;
    }
}
