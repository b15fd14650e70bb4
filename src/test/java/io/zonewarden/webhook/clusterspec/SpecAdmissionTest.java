package io.zonewarden.webhook.clusterspec;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Reviews;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.clusterspec.clusterapi.NetworkChange;
import io.zonewarden.webhook.clusterspec.findings.RuleSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpecAdmissionTest {
    private static final Key PROD = new Key("team", "prod");
    private static final String PROVISIONED = "{initialization: {infrastructureProvisioned: true}}";

    private final Map<Key, Cluster> clusters = new HashMap<>();
    private Mode mode = Mode.ASSIGN;
    private SpecAdmission admission = admission(Map.of());

    @Test
    void everyFindingIsACauseWithItsFieldAndRule() {
        Verdict verdict = create(cluster("bad, 10.96.0.0/16, 10.0.0.1/16"));

        assertThat(causes(verdict))
                .extracting(Verdict.Cause::field)
                .containsExactly("spec.clusterNetwork.pods.cidrBlocks[0]", "spec.clusterNetwork.pods.cidrBlocks[1]");
        assertThat(outcome(verdict))
                .isEqualTo("deny cidr-invalid deny pods-in-services warn cidr-host-bits warn pod-cidr-count");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            10.96.0.0/16             | 10.96.0.0/16               | warn pods-in-services
            10.96.0.0/16             | 10.0.0.0/16, 10.96.0.0/16  | warn pods-in-services warn pod-cidr-count
            10.96.0.0/16             | 10.96.0.0/16, 10.97.0.0/16 | deny pods-in-services warn pods-in-services warn pod-cidr-count
            bad                      | bad, bad                   | deny cidr-invalid warn cidr-invalid
            bad                      | 10.0.0.0/16                |
            10.0.0.0/16, 10.0.0.0/24 | 10.0.0.0/24, 10.0.0.0/16   | warn pod-cidrs-overlap
            10.0.0.0/16              | 10.0.0.0/16, 'fd00::/56'   |
            10.0.0.0/16              | 'fd00::/56', 10.0.0.0/16   | warn primary-family-changed
            10.0.0.1/16              | 10.0.0.0/16                |
            ``                       | 10.0.0.0/16                |
            10.0.0.0/16              | 10.1.0.0/16                | deny cidr-changed
            10.0.0.0/16              | 10.0.0.0/15                | deny cidr-changed
            10.0.0.0/16              | ``                         | deny cidr-changed
            """)
    void anUpdateIsDeniedOnlyWhatIsNewlyWrong(String before, String after, String expected) {
        assertThat(outcome(update(cluster(before).set("status", yaml(PROVISIONED)), cluster(after))))
                .isEqualTo(expected == null ? "" : expected);
    }

    @Test
    void eachRemedyFitsItsRange() {
        assertThat(causes(create(cluster("10.96.0.0/12"))).get(0).message()).contains("is the same as");
        assertThat(causes(create(cluster("10.96.0.0/16"))).get(0).message()).contains("is inside");
        ObjectNode odd = cluster("192.168.0.0/28");
        odd.withObject("/spec/clusterNetwork").set("services", yaml("cidrBlocks: [10.0.0.0/8]"));

        assertThat(String.join("\n", create(odd).warnings())).contains("use /24 or wider", "use /12 or narrower");
    }

    @Test
    void anOldOverlapDoesNotExcuseAnother() {
        assertThat(outcome(update(cluster("10.96.0.0/16"), cluster("10.97.0.0/16"))))
                .isEqualTo("deny pods-in-services");
    }

    @ParameterizedTest
    @ValueSource(strings = {PROVISIONED, "{infrastructureReady: true}", "{phase: Provisioned}"})
    void rangesAreFixedOnceProvisionedUnlessOverridden(String status) {
        ObjectNode before = cluster("10.0.0.0/16");
        ObjectNode after = cluster("10.1.0.0/16");
        assertThat(outcome(update(before, after))).isEmpty();

        before.set("status", yaml(status));
        assertThat(outcome(update(before, after))).isEqualTo("deny cidr-changed");

        after.withObject("/metadata/annotations").put(NetworkChange.OVERRIDE, "true");
        assertThat(outcome(update(before, after))).isEqualTo("warn cidr-changed");
    }

    @Test
    void aMovedClusterIsOnlyWarnedAndCanBeUnpaused() {
        ObjectNode byField = cluster("10.96.0.0/16");
        byField.withObject("/spec").put("paused", true);
        ObjectNode byAnnotation = cluster("10.96.0.0/16");
        byAnnotation.withObject("/metadata/annotations").put(Names.PAUSED, "");

        assertThat(List.of(create(byField), create(byAnnotation), update(byField, cluster("10.96.0.0/16"))))
                .extracting(SpecAdmissionTest::outcome)
                .containsOnly("warn pods-in-services");
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.9, endpoint-in-range", "not a host, endpoint-invalid"})
    void anEndpointThatIsCopiedInOnlyWarns(String host, String rule) {
        ObjectNode after = cluster("10.0.0.0/16");
        after.withObject("/spec/controlPlaneEndpoint").put("host", host);

        assertThat(outcome(create(after))).isEqualTo("deny " + rule);
        assertThat(outcome(update(cluster("10.0.0.0/16"), after))).isEqualTo("warn " + rule);
    }

    @Test
    void rulesCanBeTurnedDownOrOff() {
        admission = admission(Map.of(
                "ZONEWARDEN_RULES_WARN", "cidr-invalid", "ZONEWARDEN_RULES_OFF", "pods-in-services, cidr-host-bits"));

        assertThat(outcome(create(cluster("bad, 10.96.0.1/16")))).isEqualTo("warn cidr-invalid");
        assertThatThrownBy(() -> admission(Map.of("ZONEWARDEN_RULES_OFF", "cidr-invlaid")))
                .hasMessage("ZONEWARDEN_RULES_OFF=\"cidr-invlaid\" is not valid: did you mean cidr-invalid?");
    }

    @Test
    void aMachineDeploymentNamesAPublishedDomain() {
        assertThat(outcome(deploy(Reviews.create(deployment("x"))))).isEmpty();
        clusters.put(PROD, Cluster.of(Capi.LATEST.cluster(PROD)));
        assertThat(outcome(deploy(Reviews.create(deployment("x"))))).isEmpty();

        ObjectNode cluster = Capi.LATEST.cluster(PROD, "a", "b!");
        clusters.put(PROD, Cluster.of(cluster));
        assertThat(outcome(deploy(Reviews.create(deployment("b"))))).isEmpty();
        assertThat(causes(deploy(Reviews.create(deployment("x")))).get(0).message())
                .contains("use one of a, b");
        assertThat(deploy(Reviews.update(deployment("a"), deployment("x"))).allowed())
                .isFalse();
        assertThat(deploy(Reviews.update(deployment("x"), deployment("x"))).allowed())
                .isTrue();

        cluster.withObject("/spec").put("paused", true);
        clusters.put(PROD, Cluster.of(cluster));
        assertThat(outcome(deploy(Reviews.create(deployment("x"))))).isEqualTo("warn failure-domain-unknown");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AWSCluster        | us-east-1a | us-east-1-nyc-1a | warn
            AWSManagedCluster | us-east-1a | us-east-1-nyc-1a | warn
            AzureCluster      | 1          | 4                | deny
            CloudStackCluster | zone-1     | zone-2           | deny
            GCPCluster        | us-east1-b | us-east1-c       | warn
            HetznerCluster    | fsn1       | hel1             | warn
            Metal3Cluster     | rack-1     | rack-2           | warn
            NutanixCluster    | control    | workers          | warn
            OCICluster        | 1          | 2                | deny
            OpenStackCluster  | nova       | added-later      | warn
            VSphereCluster    | ready      | not-ready        | warn
            UnheardOfCluster  | a          | b                | deny
            """)
    void anUnpublishedDomainIsDeniedOnlyWhereItCannotWork(String kind, String published, String other, String outcome) {
        for (ApiVersion version : ApiVersion.values()) {
            Capi capi = new Capi(version);
            ObjectNode cluster = capi.cluster(PROD, published);
            cluster.withObject("/spec").set("infrastructureRef", capi.infrastructureRef(kind, "prod"));
            clusters.put(PROD, Cluster.of(cluster));
            ObjectNode topology = cluster.deepCopy();
            topology.withArray("/spec/topology/workers/machineDeployments")
                    .addObject()
                    .put("failureDomain", other);

            for (Mode each : Mode.values()) {
                mode = each;
                String expected =
                        (each == Mode.AUDIT || each == Mode.OFF ? "warn" : outcome) + " failure-domain-unknown";
                assertThat(outcome(deploy(Reviews.create(deployment(published)))))
                        .isEmpty();
                assertThat(outcome(deploy(Reviews.create(deployment(other))))).isEqualTo(expected);
                assertThat(outcome(update(cluster, topology))).isEqualTo(expected);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "matchLabels: {cluster.x-k8s.io/deployment-name: %s}",
                "matchExpressions: [{key: cluster.x-k8s.io/deployment-name, operator: In, values: [%s]}]"
            })
    void aSelectorOfAnotherDeploymentIsRefusedUnlessItIsStoredAlready(String selector) {
        mode = Mode.AUDIT;
        ObjectNode own = deployment("a");
        own.withObject("/spec").set("selector", yaml(selector, "workers"));
        ObjectNode pasted = deployment("a");
        pasted.withObject("/spec").set("selector", yaml(selector, "old"));
        ObjectNode scaled = pasted.deepCopy();
        scaled.withObject("/spec").put("replicas", 0);

        assertThat(outcome(deploy(Reviews.create(own)))).isEmpty();
        assertThat(outcome(deploy(Reviews.create(pasted)))).isEqualTo("deny selector-other-deployment");
        assertThat(outcome(deploy(Reviews.update(own, pasted)))).isEqualTo("deny selector-other-deployment");
        assertThat(outcome(deploy(Reviews.update(pasted, scaled)))).isEqualTo("warn selector-other-deployment");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            clusterNetwork: {apiServerPort: 70000}                                  | api-server-port
            clusterNetwork: {pods: {cidrBlocks: [10.100.0.0/16]}}                   | pods-in-services
            clusterNetwork: {pods: {cidrBlocks: [12.0.0.0/7]}}                      | pod-cidr-size
            topology: {controlPlane: {replicas: 0}}                                 | control-plane-replicas
            topology: {version: v1.33}                                              | version-invalid
            topology: {workers: {machineDeployments: [{name: ''}]}}                 | name-invalid
            topology: {workers: {machineDeployments: [{failureDomain: ''}]}}        | failure-domain-empty
            """)
    void whatTheFirstReleaseAdmittedOnlyWarns(String spec, String rule) {
        assertThat(outcome(create(Capi.LATEST.cluster(PROD).set("spec", yaml(spec)))))
                .isEqualTo("warn " + rule);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            hosts: [{address: a, role: master}]          |
            hosts: [{address: a, role: worker}]          | deny no-master
            hosts: [{address: a, role: master, role: master}] | warn repeated-key
            hosts: [                                     | deny syntax
            just words                                   | deny invalid-value
            ``                                           | deny missing-field
            """)
    void aLabelledConfigMapHoldsAPharosFile(String file, String expected) {
        assertThat(outcome(admission.configMap(Reviews.create(configMap(file)).review())))
                .isEqualTo(expected == null ? "" : expected);
    }

    @Test
    void aConfigMapsOldFaultsPassEvenOnAnotherLineButNotWhenNewlyLabelled() {
        String file = "hosts: [{address: 10.40.0.5, role: master}]";
        ObjectNode unlabelled = configMap(file);
        unlabelled.withObject("/metadata").remove("labels");

        assertThat(admission.configMap(Reviews.create(unlabelled).review())).isEqualTo(Verdict.allow());
        assertThat(outcome(admission.configMap(Reviews.update(configMap(file), configMap("name: a\n" + file))
                        .review())))
                .isEqualTo("warn host-in-range");
        assertThat(causes(admission.configMap(
                        Reviews.update(unlabelled, configMap(file)).review())))
                .extracting(Verdict.Cause::field)
                .containsExactly("data[cluster.yml].hosts[0].address");
    }

    @Test
    void anAnnotationSaysThatHostsComeFromElsewhere() {
        ObjectNode configMap = configMap("name: a");
        configMap.withObject("/metadata/annotations").put("zonewarden.io/no-hosts", "true");

        assertThat(admission.configMap(Reviews.create(configMap).review())).isEqualTo(Verdict.allow());
    }

    private SpecAdmission admission(Map<String, String> variables) {
        return new SpecAdmission(
                RuleSettings.from(new Environment(variables)),
                key -> Optional.ofNullable(clusters.get(key)),
                key -> mode,
                finding -> {});
    }

    private Verdict create(JsonNode cluster) {
        return admission.cluster(Reviews.create(cluster).review());
    }

    private Verdict update(JsonNode before, JsonNode after) {
        return admission.cluster(Reviews.update(before, after).review());
    }

    private Verdict deploy(Reviews review) {
        return admission.machineDeployment(review.review());
    }

    private static ObjectNode cluster(String pods) {
        return Capi.LATEST
                .cluster(PROD)
                .set(
                        "spec",
                        yaml(
                                "clusterNetwork: {pods: {cidrBlocks: [%s]}, services: {cidrBlocks: [10.96.0.0/12]}}",
                                pods));
    }

    private static ObjectNode deployment(String domain) {
        ObjectNode deployment = Capi.LATEST.scalable("MachineDeployment", PROD, "workers", 3);
        Capi.in(domain, deployment.withObject("/spec/template"));
        return deployment;
    }

    private static ObjectNode configMap(String file) {
        ObjectNode configMap = yaml(
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {zonewarden.io/cluster-spec: pharos}}}");
        configMap.putObject("data").put("cluster.yml", file);
        return configMap;
    }

    private static List<Verdict.Cause> causes(Verdict verdict) {
        return verdict.outcome() instanceof Verdict.Denied denied ? denied.causes() : List.of();
    }

    /** "deny RULE" for each cause, then "warn RULE" for each warning. */
    private static String outcome(Verdict verdict) {
        StringBuilder outcome = new StringBuilder();
        causes(verdict).forEach(cause -> outcome.append(cause.message().replaceAll(".*\\[(.*)]", " deny $1")));
        verdict.warnings().forEach(warning -> outcome.append(warning.replaceAll(".*\\[(.*)]", " warn $1")));
        return outcome.toString().strip();
    }
}
