package io.zonewarden.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cli.Main;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Subprocess.Result;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class CheckCommandTest {
    private static final String CLUSTER = """
            apiVersion: cluster.x-k8s.io/v1beta2
            kind: Cluster
            metadata: {name: prod}
            spec:
              clusterNetwork:
                pods:
                  cidrBlocks: ["%s"]
            ---
            """;
    private static final String DEPLOYMENT = """
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web, namespace: team}
            spec:
              template:
                spec:
                  containers:
                    - name: web
                      securityContext: {runAsNonRoot: true, privileged: %s}
            ---
            """;
    private static final String NAMESPACE =
            "{apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {pod-security.kubernetes.io/%s}}}\n---\n";

    @Test
    void printsLikeACompilerAndCountsWhatItSkipped() {
        Result result =
                check(CLUSTER.formatted("10.0.0.1/16") + "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster}", "-");

        assertThat(result.out().lines())
                .containsExactly(
                        "<stdin>:7:20: warning: spec.clusterNetwork.pods.cidrBlocks[0]: 10.0.0.1/16 has host bits set;"
                                + " write 10.0.0.0/16 [cidr-host-bits]",
                        "Checked 1 document and skipped 1 in 1 file: 0 errors, 1 warning.");
        assertThat(result.err()).contains("Skipped, as no rule is about them: 1 Cluster.postgresql.cnpg.io.");
    }

    @Test
    void checkingNothingIsAWarning() {
        String services = "{apiVersion: v1, kind: Service}\n---\n".repeat(2) + "a: 1";

        assertThat(check(services, "-").out()).contains("[nothing-checked]", "0 errors, 1 warning.");
        assertThat(check(services, "-").exitCode()).isZero();
        assertThat(check(services, "--strict", "-").exitCode()).isOne();
        assertThat(check(services, "--strict", "--off", "nothing-checked", "-").exitCode())
                .isZero();
        assertThat(Json.parse(check(services, "-o", "json", "-").out()).at("/summary/skippedKinds"))
                .isEqualTo(Json.parse("{\"Service\": 2, \"(no kind)\": 1}"));
    }

    @Test
    void aNoticeFailsNothing(@TempDir Path folder) throws IOException {
        String file = Files.writeString(folder.resolve("c.yaml"), CLUSTER.formatted("${PODS}"))
                .toString();

        assertThat(check("", "--strict", file).exitCode()).isZero();
        assertThat(check("", file).out()).contains(":7:20: notice: the rules that need PODS", "0 warnings, 1 notice.");
        assertThat(Json.parse(check("", "-o", "sarif", file).out())
                        .at("/runs/0/results/0/level")
                        .asText())
                .isEqualTo("note");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            clusterctl.yaml | PODS: 10.0.0.1/16                 | has host bits set
            prod.env        | PODS=10.0.0.1/16                  | has host bits set
            prod.env        | export PODS="10.0.0.1/16" # pods  | has host bits set
            prod.env        | PODS: 10.0.0.1/16                 | prod.env:2:1: this does not set a variable
            """)
    void variablesComeFromAFileUnlessAnOptionSetsThem(String name, String line, String said, @TempDir Path folder)
            throws IOException {
        String file = Files.writeString(folder.resolve(name), "\uFEFF# values\r\n" + line + "\r\n")
                .toString();
        Result fromFile = check(CLUSTER.formatted("${PODS}"), "--var-file", file, "-");

        assertThat(fromFile.out() + fromFile.err()).contains(said);
        assertThat(check(CLUSTER.formatted("${PODS}"), "--var", "PODS=bad", "--var-file", file, "-")
                        .out())
                .doesNotContain("host bits");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            10.0.0.0/16 | --strict -                      | 0 | 0 errors, 0 warnings
            10.0.0.1/16 | -                               | 0 | 1 warning
            10.0.0.1/16 | --strict -                      | 1 | 1 warning
            bad         | -                               | 1 | [cidr-invalid]
            bad         | --warn cidr-invalid -           | 0 | 0 errors, 1 warning
            bad         | --off cidr-invalid --strict -   | 0 | 0 errors, 0 warnings
            ${PODS}     | -                               | 1 | unrendered ${VAR}
            a" b"       | --off syntax -                  | 2 | [syntax]
            bad         | absent.yaml -                   | 2 | no such file or folder; check the path [unreadable]
            bad         | --off cidr-invlaid -            | 2 | did you mean cidr-invalid?
            bad         | --level strict -                | 2 | use privileged, baseline or restricted
            bad         | --exclude [ -                   | 2 | is not a glob
            """)
    void exitCodes(String cidr, String arguments, int exitCode, String said) {
        Result result = check(CLUSTER.formatted(cidr), arguments.split(" "));

        assertThat(result.out() + result.err()).contains(said);
        assertThat(result.exitCode()).isEqualTo(exitCode);
    }

    @ParameterizedTest
    @CsvSource({"kind: Cluster, kind: cluster", "kind: Cluster, kind: Ｃluster.", "cluster.x-k8s.io, Cluster.X-K8s.io"})
    void aMistypedTypeIsReportedRatherThanSkipped(String right, String wrong) {
        assertThat(check(CLUSTER.formatted("bad").replace(right, wrong), "-").out())
                .contains("[invalid-value]", "[cidr-invalid]", "2 errors");
    }

    @Test
    void anEmptyPipeOrFolderDoesNotPass(@TempDir Path folder) {
        assertThat(check("", "-").exitCode()).isEqualTo(2);
        assertThat(check("", folder.toString()).err()).contains("no .yaml, .yml or .json file");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false |                        | -                                  | 0 errors, 0 warnings
            true  |                        | -                                  | :9:49: error: spec.template.spec.containers[0].securityContext.privileged: violates PodSecurity "baseline:latest"
            true  | enforce: privileged    | -                                  | 0 errors
            false | enforce: restricted    | -                                  | 3 errors
            false | enforce: restricted    | --with-defaults -                  | 0 errors
            false | enforce: restricted    | --level baseline -                 | 0 errors, 0 warnings
            false | warn: restricted       | -                                  | 0 errors, 3 warnings
            false | enforce: strict        | -                                  | must be one of privileged, baseline, restricted [invalid-value]
            false |                        | --level restricted --version v1.18 - | 1 error,
            """)
    void podsAreHeldToTheLevelOfTheOptionsElseTheNamespaceElseBaseline(
            boolean privileged, String label, String arguments, String said) {
        String namespace = label == null ? "" : NAMESPACE.formatted(label);
        String deployment = DEPLOYMENT.formatted(privileged);

        assertThat(check(namespace + deployment, arguments.split(" ")).out()).contains(said);
        assertThat(check(deployment + namespace, arguments.split(" ")).out()).contains(said);
    }

    @Test
    void aMachineDeploymentIsHeldToAClusterInALaterFile(@TempDir Path folder) throws IOException {
        Key prod = new Key("team", "prod");
        var deployment = Capi.LATEST.scalable("MachineDeployment", prod, "workers", 1);
        Capi.in("x", deployment.withObject("/spec/template"));
        Files.writeString(folder.resolve("a.json"), deployment.toString());
        Files.writeString(
                folder.resolve("b.json"), Capi.LATEST.cluster(prod, "a", "b").toString());

        assertThat(check("", folder.toString()).out())
                .contains("use one of a, b [failure-domain-unknown]", "Checked 2 documents");
        assertThat(check("", "--exclude", "b.*", folder.toString()).exitCode()).isZero();
    }

    @Test
    void everyFindingIsPrintedOnceHoweverManyThereAre() {
        String hundredBad = CLUSTER.formatted("x\", \"".repeat(99) + "x");

        assertThat(check(hundredBad.repeat(101), "-").out())
                .hasLineCount(10_101)
                .contains("101 documents", "10100 errors");
    }

    @Test
    void colourComesFromUsAndNeverFromTheFile() {
        String input = CLUSTER.formatted("\\e[2J\\n");

        assertThat(check(input, "-").out()).doesNotContain("\u001b").hasLineCount(2);
        assertThat(check(input, "--color", "always", "-").out())
                .contains("\u001b[1;31merror:")
                .doesNotContain("\u001b[2J");
    }

    @Test
    void writesJson() {
        JsonNode report = Json.parse(
                check(CLUSTER.formatted("10.0.0.1/16"), "-o", "json", "-").out());

        assertThat(report).isEqualTo(Json.parse("""
                {"findings": [{"file": "<stdin>", "line": 7, "column": 20, "severity": "warning", "rule": "cidr-host-bits",
                   "object": "Cluster/prod", "field": "spec.clusterNetwork.pods.cidrBlocks[0]",
                   "message": "10.0.0.1/16 has host bits set; write 10.0.0.0/16"}],
                 "summary": {"files": 1, "unread": 0, "checked": 1, "skipped": 0, "errors": 0, "warnings": 1}}
                """));
    }

    @Test
    void writesSarif(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("my cluster.yaml"), CLUSTER.formatted("bad"));

        JsonNode run =
                Json.parse(check("", "-o", "sarif", file.toString()).out()).at("/runs/0");

        assertThat(run.at("/tool/driver/rules").findValuesAsText("id")).contains("cidr-invalid");
        assertThat(run.at("/results/0/ruleId").asText()).isEqualTo("cidr-invalid");
        JsonNode location = run.at("/results/0/locations/0/physicalLocation");
        assertThat(location.at("/artifactLocation/uri").asText())
                .isEqualTo(file.toUri().toString());
        assertThat(location.path("region")).isEqualTo(Json.parse("{\"startLine\": 7, \"startColumn\": 20}"));
    }

    private static Result check(String input, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        CheckCommand command = new CheckCommand(
                new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
                new Environment(Map.of("NO_COLOR", "1")));
        int exitCode = new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler(Main.commandLine().getExecutionExceptionHandler())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Result(exitCode, out.toString(), err.toString());
    }
}
