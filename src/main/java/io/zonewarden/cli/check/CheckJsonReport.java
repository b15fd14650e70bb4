package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import java.io.PrintWriter;

/** {@code check -o json}. docs/validation.md describes its fields. */
final class CheckJsonReport implements CheckReport {
    private final StreamedJson output;

    CheckJsonReport(PrintWriter out) {
        output = new StreamedJson(out);
        output.write(json -> {
            json.writeStartObject();
            json.writeArrayFieldStart("findings");
        });
    }

    @Override
    public void add(Diagnostic diagnostic) {
        Finding finding = diagnostic.finding();
        output.write(json -> json.writeTree(Json.object()
                .put("file", diagnostic.file())
                .put("line", diagnostic.position().line())
                .put("column", diagnostic.position().column())
                .put("severity", finding.severity().label())
                .put("rule", finding.rule().id())
                .put("object", diagnostic.object())
                .put("field", finding.path().toString())
                .put("message", finding.message())));
    }

    @Override
    public void finish(Summary summary) {
        ObjectNode counts = Json.object()
                .put("files", summary.files())
                .put("unread", summary.unread())
                .put("checked", summary.checked())
                .put("skipped", summary.skipped())
                .put("errors", summary.errors())
                .put("warnings", summary.warnings());
        if (summary.notices() > 0) {
            counts.put("notices", summary.notices());
        }
        summary.skippedKinds()
                .forEach((kind, count) ->
                        counts.withObjectProperty("skippedKinds").put(kind, count));
        output.finish(json -> {
            json.writeEndArray();
            json.writeFieldName("summary");
            json.writeTree(counts);
        });
    }
}
