package io.zonewarden.cli.withdraw;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.resilience.workloads.NodeChanges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Fails when the product gains a mark or a writer that {@code withdraw} may not know. */
class MarkRemovalTest {
    private static final String ADVICE =
            "Teach MarkRemoval and docs/reference.md what this leaves on other people's objects, or list it here";

    private static final Set<String> WRITTEN_BY_USERS =
            Set.of("mode", "domains", "stay", "allow-network-change", "cluster-spec", "no-hosts", "pod-defaults");
    private static final Set<String> ON_OUR_OWN_OBJECTS = Set.of("end", "verdict", "ledger", "format", "maintenance");
    private static final Set<String> NOT_KEYS = Set.of("swap", "v1alpha1");

    /** The packages that write to the API server, and what they leave there. */
    private static final Map<String, String> WRITERS = Map.ofEntries(
            Map.entry("cluster.capi", "the condition"),
            Map.entry("cluster.state", "records and the settings"),
            Map.entry("platform.kube", "what its caller asks"),
            Map.entry("cli.drill", "a mark on an Outage"),
            Map.entry("resilience.controlplane", "the time of a rollout, which stays"),
            Map.entry("cli.cordon", "policies"),
            Map.entry("cli.outages", "a mark on an Outage"),
            Map.entry("resilience.disruption", "holds, detachments and a swap's marks"),
            Map.entry("cluster.domains", "a Cluster's domains, which stay"),
            Map.entry("resilience.workloads", "changes to Nodes, which NodeRelease undoes"),
            Map.entry("resilience.health", "Outages, and the observed zone"),
            Map.entry("platform.controller", "Events"),
            Map.entry("platform.certs", "our Secret and registrations"),
            Map.entry("placement", "a late placement"),
            Map.entry("placement.ledger", "ledgers"),
            Map.entry("resilience.scaledown", "a scale-down's marks"),
            Map.entry("resilience.policystatus", "the status of our own kinds"),
            Map.entry("zonalpool", "children and the finalizer"),
            Map.entry("cli.doctor", "nothing: it creates only access reviews"),
            Map.entry("cli.withdraw", "the plain mark on a surplus"));

    private static final List<String> REMOVED = Stream.of(
                    MarkRemoval.MACHINE_ANNOTATIONS,
                    MarkRemoval.CHILD_ANNOTATIONS,
                    MarkRemoval.CHILD_LABELS,
                    List.of(MarkRemoval.FINALIZER, NodeChanges.ANNOTATION))
            .flatMap(List::stream)
            .toList();

    @Test
    void everyKeyInTheSourceIsRemovedOrIsNoMark() throws IOException {
        Set<String> keys = inOtherPackages("\"zonewarden\\.io/([\\w.-]+)\"");
        Stream.of(WRITTEN_BY_USERS, ON_OUR_OWN_OBJECTS, NOT_KEYS).forEach(keys::removeAll);

        assertThat(keys)
                .as(ADVICE)
                .map(key -> "zonewarden.io/" + key)
                .isNotEmpty()
                .isSubsetOf(REMOVED);
    }

    @Test
    void everyFieldManagerInTheSourceIsRemoved() throws IOException {
        assertThat(inOtherPackages("(?:FIELD_MANAGER = \"|fieldManager=)([\\w-]+)\""))
                .as(ADVICE)
                .containsExactlyInAnyOrderElementsOf(MarkRemoval.FIELD_MANAGERS);
    }

    @Test
    void everyPackageThatWritesIsKnown() {
        Set<String> writes = Set.of("create", "update", "store", "mergePatch", "apply");
        Stream<String> writers = new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("io.zonewarden")
                        .get(KubeApi.class)
                        .getAccessesToSelf()
                        .stream()
                        .filter(access -> writes.contains(access.getName()))
                        .map(access -> access.getOriginOwner().getPackageName().replace("io.zonewarden.", ""));

        assertThat(writers).as(ADVICE).isNotEmpty().isSubsetOf(WRITERS.keySet());
    }

    @Test
    void theManualNamesEveryMark() {
        assertThat(Path.of("docs/reference.md")).content().contains(REMOVED);
    }

    @Test
    void aMachineKeepsWhatOthersWrote() {
        String theirs = "zonewarden.io/stay: '', cluster.x-k8s.io/delete-machine: 'yes'";
        ObjectNode machine = yaml(
                "{metadata: {annotations: {%s, zonewarden.io/reason: r, cluster.x-k8s.io/skip-remediation: zonewarden.io/T}}}",
                theirs);

        assertThat(MarkRemoval.offMachine(machine)).hasSize(2);

        assertThat(machine).isEqualTo(yaml("{metadata: {annotations: {%s}}}", theirs));
        assertThat(MarkRemoval.offMachine(machine)).isEmpty();
    }

    @Test
    void theConditionIsFoundWhereConversionPutIt() {
        String status =
                "{status: {conditions: %1$s, deprecated: {v1beta1: {conditions: %1$s}}, v1beta2: {conditions: %1$s}}}";
        ObjectNode cluster = yaml(status, "[{type: SufficientNodes}, {type: Ready}]");

        assertThat(MarkRemoval.offCluster(cluster)).hasSize(1);

        assertThat(cluster).isEqualTo(yaml(status, "[{type: Ready}]"));
    }

    @Test
    void anAdoptedChildLosesTheLabelsThatItDoesNotSelectBy() {
        String child = "{metadata: {labels: %1$s}, spec: {clusterName: c, template: {metadata: {labels: %1$s}},"
                + " selector: {matchExpressions: [{key: zonewarden.io/domain, operator: Exists}]}}}";
        ObjectNode adopted = yaml(child, "{zonewarden.io/pool: p, zonewarden.io/domain: a}");

        MarkRemoval.offChild(adopted);

        assertThat(adopted).isEqualTo(yaml(child, "{zonewarden.io/domain: a}"));
    }

    private static Set<String> inOtherPackages(String pattern) throws IOException {
        Set<String> found = new TreeSet<>();
        try (Stream<Path> all = Files.walk(Path.of("src/main/java"))) {
            for (Path file : all.filter(Files::isRegularFile)
                    .filter(file -> !file.getParent().endsWith("withdraw"))
                    .toList()) {
                Pattern.compile(pattern)
                        .matcher(Files.readString(file))
                        .results()
                        .forEach(match -> found.add(match.group(1)));
            }
        }
        return found;
    }
}
