package io.zonewarden.cli.check;

import static io.zonewarden.cli.check.ClusterApiRulesTest.CLUSTER;
import static io.zonewarden.cli.check.ClusterApiRulesTest.WORKERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.yaml.Sources;
import io.zonewarden.platform.yaml.Variables;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.webhook.clusterspec.findings.RuleSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Folders as people keep them: templates, charts, overlays, several environments, and other tools' files. */
class RepositoryTest {
    private static final String NAMESPACE =
            "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: %s}}}\n";
    private static final String WEB =
            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {template: {spec: {%s}}}}\n";
    private static final String RESTRICTED =
            "securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, containers: [{name: web,"
                    + " securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]";

    @TempDir
    private Path top;

    private Variables variables = Variables.NONE;
    private boolean render;
    private String programs = "";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [${PODS}]                     |               | c.yaml notice not-checked
            ${PODS}                       |               | c.yaml notice not-checked
            ['${PODS}', '${MORE/a/b}']    | 10.8.0.0/16   | c.yaml notice not-checked
            [${PODS}, bad]                |               | c.yaml error cidr-invalid, c.yaml notice not-checked
            [${PODS}]                     | 10.8.0.0/16   |
            [${PODS}]                     | bad           | c.yaml error cidr-invalid
            ${PODS:=["10.8.0.0/16"]}      |               |
            ${PODS:=["10.100.0.0/16"]}    |               | c.yaml error pods-in-services
            ${PODS:=["10.100.0.0/16"]}    | [10.8.0.0/16] |
            ['${OTHER:-${PODS}}']         | 10.8.0.0/16   |
            """)
    void aClusterctlTemplateIsCheckedAsFarAsItIsKnown(String pods, String value, String expected) throws IOException {
        variables = new Variables(value == null ? Map.of() : Map.of("PODS", value));
        write(
                "c.yaml",
                CLUSTER.replace("{pods: {cidrBlocks: [10.8.0.0/16]}}", "\n    pods:\n      cidrBlocks: " + pods));

        assertThat(check("")).isEqualTo(check("c.yaml")).isEqualTo(expected == null ? "" : expected);
    }

    @ParameterizedTest
    @CsvSource({"shop, false", "other, true"})
    void aLevelIsCalledTheDefaultOnlyWhenNoNamespaceSetsIt(String labelled, boolean isDefault) throws IOException {
        write("namespace.yaml", NAMESPACE.formatted(labelled, "baseline"));
        write("web.yaml", WEB.formatted("hostPID: true, " + RESTRICTED));

        assertThat(diagnostics(""))
                .singleElement()
                .extracting(found -> found.toString().contains("this is the default level"))
                .isEqualTo(isDefault);
    }

    @Test
    void aFilesUnknownValuesShareOneNotice() throws IOException {
        write(
                "c.yaml",
                (CLUSTER + WORKERS)
                        .replace("prod", "${NAME}")
                        .replace("v1.33.2", "${VERSION}")
                        .replace("replicas: 3", "replicas: ${COUNT:=3}"));

        assertThat(diagnostics(""))
                .singleElement()
                .asString()
                .contains("the rules that need NAME, VERSION did not run");
    }

    @Test
    void kustomizeDropsTheQuotesAroundAVariable() throws IOException {
        write("c.yaml", CLUSTER.replace("replicas: 3", "replicas: '${COUNT:=3}'"));
        assertThat(check("")).isEqualTo("c.yaml error invalid-value");

        write("kustomization.yaml", "resources: [c.yaml]");
        assertThat(check("")).isEmpty();
    }

    @Test
    void aVariableMayStandForWholeLines() throws IOException {
        write("a.yaml", "apiVersion: v1\nkind: Pod\nspec:\n  containers: []\n${MORE}\n");
        assertThat(check("")).isEqualTo("a.yaml notice not-checked");

        variables = new Variables(Map.of("MORE", "  hostPID: true"));
        assertThat(check("")).isEqualTo("a.yaml error pod-security");
    }

    @Test
    void aSyntaxErrorBesideAVariableIsStillOne() throws IOException {
        write("a.yaml", "kind: Cluster\nmetadata:\n  name: ${NAME}\n labels: {}\n");

        assertThat(check("")).isEqualTo("a.yaml error syntax");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            privileged, pod-security.kubernetes.io/enforce-version: ${V} |
            baseline, pod-security.kubernetes.io/enforce-version: ${V}   | error pod-security
            ${LEVEL}                                                     | warning pod-security
            """)
    void aNamespacesKnownLabelsCountBesideUnknownOnes(String labels, String expected) throws IOException {
        write("shop.yaml", NAMESPACE.formatted("shop", labels));
        write("web.yaml", WEB.formatted("hostPID: true"));

        assertThat(check("").replaceAll("shop.yaml [^,]*(, )?|web.yaml ", ""))
                .isEqualTo(expected == null ? "" : expected);
    }

    @ParameterizedTest
    @CsvSource({"audit: restricted, base/web.yaml error pod-security", "enforce: baseline, ''"})
    void aNamespacesPatchChangesItsLevelOnlyBySettingIt(String label, String expected) throws IOException {
        writeOverlay(RESTRICTED.replace("runAsNonRoot: true, ", ""), "patches: [{path: label.yaml}]");
        write("prod/label.yaml", NAMESPACE.replace("enforce: %s", label).formatted("shop"));

        assertThat(check("")).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            containers: [{name: web, securityContext: {runAsUser: 7}}]      | error
            containers: [{name: web, securityContext: {privileged: false}}] | warning
            containers: [{name: web, securityContext: null}]                | warning
            """)
    void aPatchExcusesOnlyTheFieldThatItNamesOrReplaces(String patch, String severity) throws IOException {
        writeOverlay(RESTRICTED.replace("allowPriv", "privileged: true, allowPriv"), "patches: [{path: patch.yaml}]");
        write("prod/patch.yaml", WEB.formatted(patch));

        assertThat(check("")).contains("base/web.yaml " + severity + " pod-security");
    }

    @Test
    void aLabelNamedVersionExcusesNoVersion() throws IOException {
        write("c.yaml", CLUSTER.replace("v1.33.2", "v1.33"));
        write("kustomization.yaml", "{resources: [c.yaml], commonLabels: {version: v1}}");

        assertThat(check("")).isEqualTo("c.yaml error version-invalid");
    }

    @Test
    void aChartsTemplateThatIsNamedIsNotDroppedByRender() throws IOException {
        render = true;
        writeChart();

        assertThat(check("chart/templates/web.yaml")).isEqualTo("chart/templates/web.yaml error unrendered-template");
    }

    @Test
    void anUnknownValueThatMayHideAViolationWarns() throws IOException {
        write("a.yaml", WEB.formatted("hostPID: ${SHARE}"));
        write("b.yaml", WEB.formatted("containers: [{securityContext: {privileged: '{{ .Values.p }}'}}]"));

        assertThat(check("")).isEqualTo("a.yaml warning unrendered-template, b.yaml warning unrendered-template");
        assertThat(check("b.yaml")).isEqualTo("b.yaml error unrendered-template");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a.yaml          | a: {{ b }}                      | notice not-checked | error unrendered-template
            a.yaml          | {% if a %}                      | notice not-checked | error syntax
            cluster.yml.erb | a: 1                            | notice not-checked | error unrendered-template
            tsconfig.json   | {"a": 1,}                       | notice not-checked | error syntax
            a.json          | {"apiVersion": "v1",}           | error syntax       | error syntax
            a.yaml          | a: [                            | error syntax       | error syntax
            """)
    void aFileOfAnotherToolFailsOnlyWhenItIsNamed(String name, String text, String inFolder, String named)
            throws IOException {
        write(name, text);

        assertThat(check("")).isEqualTo(name + " " + inFolder);
        assertThat(check(name)).isEqualTo(name + " " + named);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.yaml      | network: {version: 2, ethernets: {}}       |
            a.yaml      | hosts: [{host: a.example.com, paths: [/]}] |
            a.yaml      | hosts: {web1: {}}                          |
            cluster.yml | hosts: {web1: {}}                          |
            a.yaml      | hosts: [{address: a, role: worker}]        | a.yaml error no-master
            a.yaml      | network: {pod_network_cidr: 10.32.0.0/12}  | a.yaml error no-master
            """)
    void inAFolderAPharosFileNeedsEvidence(String name, String text, String expected) throws IOException {
        write(name, text);

        assertThat(check("")).isEqualTo(expected == null ? "" : expected);
    }

    @Test
    void aChartsTemplatesAreSkippedWithOneNotice() throws IOException {
        writeChart();
        write("templates/web.yaml", WEB.formatted("hostPID: true"));

        assertThat(check("")).isEqualTo("chart/Chart.yaml notice not-checked, templates/web.yaml error pod-security");
        assertThat(diagnostics("chart")).singleElement().asString().contains("helm template " + top.resolve("chart"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            containers: [{name: web, image: new}]                          |
            containers: [{name: web, securityContext: {privileged: true}}] | prod/patch.yaml error pod-security
            """)
    void aPatchAnswersOnlyForWhatItSets(String patch, String expected) throws IOException {
        writeOverlay(RESTRICTED, "patches: [{path: patch.yaml}]");
        write("prod/patch.yaml", WEB.formatted(patch));

        assertThat(check("")).isEqualTo(check("prod/patch.yaml")).isEqualTo(expected == null ? "" : expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            namespace: shop                                                                                   | error pod-security
            namespace: kube-system                                                                            |
            patches: [{target: {kind: Deployment}, patch: '- {op: remove, path: /spec/template/spec/hostPID}'}] | notice not-checked, warning pod-security
            patches: [{target: {name: other}, patch: '- {op: remove, path: /spec/template/spec/hostPID}'}]    | error pod-security
            patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/replicas, value: 2}'}]     | error pod-security
            patches: [{patch: '{kind: Deployment, metadata: {name: web}, $patch: delete}'}]                   | warning pod-security
            """)
    void aBaseIsJudgedAsItsOverlayUsesIt(String overlay, String expected) throws IOException {
        writeOverlay("hostPID: true, " + RESTRICTED, overlay);

        assertThat(check("").replace("base/web.yaml ", "")).isEqualTo(expected == null ? "" : expected);
    }

    @ParameterizedTest
    @CsvSource({"privileged, restricted, ''", "baseline, privileged, app/web.yaml error pod-security"})
    void aKustomizationsNamespaceReplacesTheObjects(String imposed, String own, String expected) throws IOException {
        write("namespaces.yaml", NAMESPACE.formatted("live", imposed) + "---\n" + NAMESPACE.formatted("shop", own));
        write("app/web.yaml", WEB.formatted("hostPID: true"));
        write("app/kustomization.yaml", "{namespace: live, resources: [web.yaml]}");

        assertThat(check("")).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"kube-system, ''", "shop, prod/patch.yaml error pod-security"})
    void aPatchWithoutANamespaceIsInThatOfItsTarget(String namespace, String expected) throws IOException {
        writeOverlay(RESTRICTED, "patches: [{path: patch.yaml, target: {kind: Deployment}}]");
        write("base/web.yaml", WEB.formatted(RESTRICTED).replace("shop", namespace));
        write("prod/patch.yaml", WEB.formatted("hostPID: true").replace("name: web, namespace: shop", "name: any"));

        assertThat(check("")).isEqualTo(expected);
    }

    @Test
    void aLevelThatAKustomizationSetsDoesNotPassInSilence() throws IOException {
        writeOverlay(RESTRICTED, "labels: [{pairs: {pod-security.kubernetes.io/enforce: baseline}}]");

        assertThat(check("")).isEqualTo("base/web.yaml notice not-checked");
    }

    @Test
    void anUnknownSettingOfThePodDoesNotHideAContainersOwn() throws IOException {
        write(
                "a.yaml",
                WEB.formatted("securityContext: ${CONTEXT}, containers: [{securityContext: {privileged: true}}]"));

        assertThat(check("")).isEqualTo("a.yaml warning unrendered-template, a.yaml error pod-security");
    }

    @Test
    void aBaseInSeveralOverlaysIsReportedOnceAndACycleEnds() throws IOException {
        writeOverlay("hostPID: true, " + RESTRICTED, "");
        write("test/kustomization.yaml", "resources: [../base, ../loop]");
        write("loop/kustomization.yaml", "resources: [../test]");

        assertThat(check("")).isEqualTo("base/web.yaml error pod-security");
    }

    @Test
    void theNearestNamespaceCountsElseTheStrictest() throws IOException {
        for (String environment : List.of("prod", "staging", "test")) {
            write(environment + "/apps/web.yaml", WEB.formatted("hostPID: true, " + RESTRICTED));
        }
        write("prod/shop.yaml", NAMESPACE.formatted("shop", "restricted"));
        write("test/shop.yaml", NAMESPACE.formatted("shop", "privileged"));

        assertThat(check(""))
                .isEqualTo("prod/apps/web.yaml error pod-security, staging/apps/web.yaml error pod-security");
        assertThat(diagnostics(""))
                .containsAll(diagnostics("prod"))
                .allMatch(found -> found.finding().message().contains("restricted"));
    }

    @Test
    void workersAreHeldToTheClusterOfTheirOwnEnvironment() throws IOException {
        write("prod/cluster.yaml", CLUSTER);
        write("test/workers.yaml", WORKERS.replace("v1.33.2", "v1.34.1"));
        assertThat(check("")).isEqualTo("test/workers.yaml warning version-skew");

        write("test/cluster.yaml", CLUSTER.replace("v1.33.2", "v1.34.1"));
        write("prod/pools/workers.yaml", WORKERS.replace("v1.33.2", "v1.34.1"));
        assertThat(check("")).isEqualTo("prod/pools/workers.yaml error version-skew");
    }

    @Test
    void kustomizeRendersEachOutermostKustomizationInPlaceOfItsFiles() throws IOException {
        render = true;
        programs = Path.of(Prerequisites.program("kustomize")).getParent().toString();
        String patch =
                "patches: [{target: {kind: Deployment}, patch: '- {op: %s, path: /spec/template/spec/hostPID, value: true}'}]";
        writeOverlay("hostPID: true, " + RESTRICTED, patch.formatted("remove"));
        assertThat(check("")).isEmpty();

        writeOverlay(RESTRICTED, patch.formatted("add"));
        assertThat(check("")).isEqualTo("prod/<kustomize build> error pod-security");

        write("prod/kustomization.yaml", "resources: [../base, absent.yaml]");
        assertThat(diagnostics("")).singleElement().asString().contains("kustomize failed: ", "absent.yaml");
    }

    @Test
    void helmRendersEachChart() throws IOException {
        render = true;
        writeChart();
        assertThat(diagnostics("")).singleElement().asString().contains("helm is not on the PATH");

        programs = Path.of(Prerequisites.program("helm")).getParent().toString();
        assertThat(check("")).isEqualTo("chart/<helm template> error pod-security");
    }

    private void writeChart() throws IOException {
        write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}");
        write("chart/values.yaml", "share: true");
        write("chart/templates/web.yaml", WEB.formatted("hostPID: {{ .Values.share }} "));
        write("chart/templates/more/empty.yaml", "{{- if false }}\n{{- end }}");
    }

    private void writeOverlay(String basePod, String overlay) throws IOException {
        write("base/web.yaml", WEB.formatted(basePod));
        write("base/kustomization.yaml", "resources: [web.yaml]");
        write("prod/shop.yaml", NAMESPACE.formatted("shop", "restricted"));
        write("prod/kustomization.yaml", "resources: [../base, shop.yaml]\n" + overlay);
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(top.resolve(name).getParent());
        // kustomize takes a file that opens with a brace for JSON.
        Files.writeString(top.resolve(name), text.startsWith("{apiVersion") ? "# YAML\n" + text : text);
    }

    private List<Diagnostic> diagnostics(String path) {
        CheckOptions options = new CheckOptions(
                new RuleSettings(Set.of(), Set.of()),
                Optional.empty(),
                Optional.empty(),
                false,
                false,
                variables,
                render,
                List.of());
        List<Diagnostic> found = new ArrayList<>();
        new Checker(options, new Environment(Map.of("PATH", programs)))
                .run(
                        Sources.find(
                                List.of(top.resolve(path).toString()), InputStream.nullInputStream(), file -> false),
                        found::add);
        return found;
    }

    private String check(String path) {
        return diagnostics(path).stream()
                .map(found -> top.relativize(Path.of(found.file())) + " "
                        + found.finding().severity().label() + " "
                        + found.finding().rule().id())
                .collect(Collectors.joining(", "));
    }
}
