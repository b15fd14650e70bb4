package io.zonewarden.resilience.survey;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.platform.json.MergePatch;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Layouts that the survey once judged wrongly, each beside its twin. */
class LayoutsTest {
    private static final String MACHINE_POOL =
            "{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, metadata: {name: mp}, spec: {clusterName: prod, replicas: 4, %s}}";

    @ParameterizedTest
    @CsvSource({
        "cluster.x-k8s.io/etcd-cluster, aab, abc, quorum",
        "cluster.x-k8s.io/etcd-cluster, abc, ab, ''",
        "rke.cattle.io/etcd-role, aab, abc, quorum",
        "rke.cattle.io/etcd-role, abc, aab, ''",
        "rke.cattle.io/etcd-role, abc, aa, no-api-server"
    })
    void etcdIsWhereItsMembersAre(String label, String etcd, String apiServers, String risk) {
        SurveyedCluster cluster =
                new SurveyedCluster().etcd(label, etcd).controlPlane(apiServers).pool("md", "abc");

        assertThat(risks(cluster)).isEqualTo(risk);
        assertThat(Quorum.of(cluster.state().machines()).survivesAnyLoss())
                .as("as status and the metric judge it")
                .isEqualTo(risk.isEmpty());
    }

    @Test
    void aMemberThatHasFailedHasNoVote() {
        SurveyedCluster cluster = new SurveyedCluster().controlPlane("abc");
        assertThat(risks(cluster)).isEmpty();

        cluster.last().withObject("/status").put("phase", "Failed");

        assertThat(risks(cluster)).isEqualTo("quorum quorum");
    }

    @Test
    void poolsThatAreAlikeAreOneWhateverTheirNames() {
        SurveyedCluster cluster =
                new SurveyedCluster().pinned("red", "aa").pinned("green", "bb").pinned("blue", "cc");

        assertThat(risks(cluster)).isEmpty();
        assertThat(Survey.of(cluster.state()).joined())
                .singleElement()
                .asString()
                .contains("blue, green, red", "machine types were not read");
    }

    @ParameterizedTest
    @CsvSource({"m6i.large, ''", "p5.48xlarge, pool-in-one-domain"})
    void aPoolOfAnotherTypeIsStillARisk(String type, String risk) {
        assertThat(risks(new SurveyedCluster()
                        .pinned("md-0", "aa")
                        .ofType("m6i.large")
                        .pinned("md-1", "bb")
                        .ofType("m6i.large")
                        .pinned("md-2", "cc")
                        .ofType(type)))
                .isEqualTo(risk);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {spec: {taints: [{key: gpu, effect: NoSchedule}]}}               | pool-in-one-domain
            {metadata: {labels: {node.cluster.x-k8s.io/accelerator: a100}}}  | pool-in-one-domain
            {metadata: {labels: {node.cluster.x-k8s.io/zone: c, team: web}}} | ''
            """)
    void soIsOneWithOtherTaintsOrNodeLabels(String template, String risk) {
        SurveyedCluster cluster =
                new SurveyedCluster().pinned("md-0", "aa").pinned("md-1", "bb").pinned("md-2", "cc");
        MergePatch.apply(cluster.last().withObject("/spec/template"), yaml(template));

        assertThat(risks(cluster)).isEqualTo(risk);
    }

    @ParameterizedTest
    @CsvSource({"worker, ''", "accelerated, pool-in-one-domain"})
    void orOfAnotherClass(String poolClass, String risk) {
        SurveyedCluster cluster = new SurveyedCluster();
        for (String zone : List.of("a", "b", "c")) {
            cluster.pinned("prod-x" + zone + "x", zone + zone)
                    .last()
                    .withObject("/metadata/labels")
                    .put(Detachment.TOPOLOGY_POOL, zone);
            cluster.all
                    .get(0)
                    .withArray("/spec/topology/workers/machineDeployments")
                    .addObject()
                    .put("name", zone)
                    .put("class", zone.equals("c") ? poolClass : "worker");
        }

        assertThat(risks(cluster)).isEqualTo(risk);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            failureDomains: [a]                                                          | pool-in-one-domain
            failureDomains: [a, b]                                                       | ''
            failureDomains: [a, b], providerIDList: ['aws:///a/i-1', 'aws:///a/i-2']     | pool-in-one-domain
            """)
    void aMachinePoolNeedsNoMachines(String fields, String risk) {
        assertThat(risks(new SurveyedCluster().controlPlane("abc").with(MACHINE_POOL.formatted(fields))))
                .isEqualTo(risk);
    }

    @ParameterizedTest
    @CsvSource({"KubeadmControlPlane, UNKNOWN", "KamajiControlPlane, YES"})
    void onlyAControlPlaneOfAnotherKindIsHosted(String kind, Survey.Verdict verdict) {
        SurveyedCluster cluster = new SurveyedCluster().pool("md", "abc");
        cluster.all.get(0).withObject("/spec/controlPlaneRef").put("kind", kind);

        assertThat(Survey.of(cluster.state()).verdict()).isEqualTo(verdict);
    }

    @Test
    void survivingIsNotRecovering() {
        SurveyedCluster cluster = new SurveyedCluster().pool("md", "abc");
        assertThat(Survey.of(cluster.state()).replacement()).isEqualTo(Survey.Replacement.NOTHING);

        cluster.with(
                "{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineHealthCheck, metadata: {name: md}, spec: {clusterName: prod}}");
        assertThat(Survey.of(cluster.state()).replacement()).isEqualTo(Survey.Replacement.HEALTH_CHECK);

        assertThat(Survey.of(cluster.policy("{outage: {action: Replace}}").state())
                        .replacement())
                .isEqualTo(Survey.Replacement.POLICY);
    }

    private static String risks(SurveyedCluster cluster) {
        return Survey.of(cluster.state()).risks().stream()
                .map(risk -> risk.kind().id())
                .collect(Collectors.joining(" "));
    }
}
