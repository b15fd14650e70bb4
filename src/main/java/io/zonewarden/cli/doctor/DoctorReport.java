package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.Table;
import io.zonewarden.cli.doctor.Diagnosis.Status;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The output of {@code doctor}. */
record DoctorReport(List<Doctor.Result> results) {
    int exitCode() {
        if (count(Status.FAULT) > 0) {
            return ExitCode.FINDINGS;
        }
        return count(Status.UNKNOWN) > 0 ? ExitCode.FAILED : ExitCode.FINE;
    }

    List<String> lines() {
        List<List<String>> rows = new ArrayList<>();
        for (Doctor.Result result : results) {
            Diagnosis finding = result.finding();
            boolean fine = finding.remedy().isEmpty();
            rows.add(List.of(fine ? word(finding) : finding.status().name(), result.check(), finding.detail()));
            if (!fine) {
                rows.add(List.of("", "", "Remedy: " + finding.remedy()));
            }
        }
        return Stream.concat(Table.lines(rows).stream(), Stream.of("", summary()))
                .toList();
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object().put("healthy", exitCode() == ExitCode.FINE);
        for (Doctor.Result result : results) {
            Diagnosis finding = result.finding();
            ObjectNode check = json.withArrayProperty("checks")
                    .addObject()
                    .put("name", result.check())
                    .put("status", word(finding))
                    .put("detail", Text.printable(finding.detail()));
            if (!finding.remedy().isEmpty()) {
                check.put("remedy", Text.printable(finding.remedy()));
            }
        }
        return json;
    }

    private String summary() {
        long faults = count(Status.FAULT);
        long unknown = count(Status.UNKNOWN);
        return (faults == 0 ? "No fault found" : Text.count(faults, "fault") + " found")
                + (unknown == 0 ? "." : "; " + Text.count(unknown, "check") + " could not be made.");
    }

    private long count(Status status) {
        return results.stream()
                .filter(result -> result.finding().status() == status)
                .count();
    }

    private static String word(Diagnosis finding) {
        return finding.status().name().toLowerCase(Locale.ROOT);
    }
}
