package io.zonewarden.webhook.clusterspec.findings;

import io.zonewarden.platform.yaml.FieldPath;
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
