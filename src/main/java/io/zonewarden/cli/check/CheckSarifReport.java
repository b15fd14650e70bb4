package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.Sources;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.findings.Severity;
import java.io.File;
import java.io.PrintWriter;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;

/** {@code check -o sarif}: SARIF 2.1.0, which code hosts show on a pull request's lines. */
final class CheckSarifReport implements CheckReport {
    private final StreamedJson output;

    CheckSarifReport(PrintWriter out) {
        output = new StreamedJson(out);
        output.write(json -> {
            json.writeStartObject();
            json.writeStringField("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
            json.writeStringField("version", "2.1.0");
            json.writeArrayFieldStart("runs");
            json.writeStartObject();
            json.writeFieldName("tool");
            json.writeTree(tool());
            json.writeStringField("columnKind", "unicodeCodePoints");
            json.writeArrayFieldStart("results");
        });
    }

    @Override
    public void add(Diagnostic diagnostic) {
        Finding finding = diagnostic.finding();
        ObjectNode result = Json.object().put("ruleId", finding.rule().id()).put("level", level(finding.severity()));
        result.putObject("message").put("text", Text.printable(finding.describe()));
        ObjectNode location = result.putArray("locations").addObject().putObject("physicalLocation");
        location.putObject("artifactLocation").put("uri", uri(diagnostic.file()));
        location.putObject("region")
                .put("startLine", diagnostic.position().line())
                .put("startColumn", diagnostic.position().column());
        output.write(json -> json.writeTree(result));
    }

    @Override
    public void finish(Summary summary) {
        ObjectNode invocation = Json.object().put("executionSuccessful", summary.unread() == 0);
        invocation.putObject("properties").put("checked", summary.checked()).put("skipped", summary.skipped());
        summary.skippedKinds()
                .forEach((kind, count) ->
                        invocation.withObject("/properties/skippedKinds").put(kind, count));
        output.finish(json -> {
            json.writeEndArray();
            json.writeFieldName("invocations");
            json.writeTree(Json.array().add(invocation));
            json.writeEndObject();
            json.writeEndArray();
        });
    }

    private static String level(Severity severity) {
        return severity == Severity.NOTICE ? "note" : severity.label();
    }

    private static ObjectNode tool() {
        ObjectNode tool = Json.object();
        ArrayNode rules = tool.putObject("driver").put("name", "zonewarden").putArray("rules");
        for (Rule rule : Rule.values()) {
            ObjectNode entry = rules.addObject().put("id", rule.id());
            entry.putObject("shortDescription").put("text", rule.summary());
            entry.putObject("defaultConfiguration").put("level", level(rule.severity()));
        }
        return tool;
    }

    /** A relative path stays relative, so that it matches the repository's. */
    private static String uri(String name) {
        if (name.equals(Sources.STANDARD_INPUT)) {
            return "stdin";
        }
        File file = new File(name);
        return file.isAbsolute()
                ? file.toURI().toASCIIString().replaceFirst("^file:/(?!/)", "file:///")
                : URLEncoder.encode(
                                name.replace(File.separatorChar, '/').replaceFirst("^\\./", ""), StandardCharsets.UTF_8)
                        .replace("+", "%20")
                        .replace("%2F", "/");
    }
}
