package io.zonewarden.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.yaml.Sources;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodsAndOwnKindsTest {
    private static final String POOL =
            "{apiVersion: zonewarden.io/v1alpha1, kind: ZonalPool, metadata: {name: p}, spec: {domains: [a],"
                    + " template: {apiVersion: apps/v1, kind: Deployment, spec: {%s}}}}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            hostPID: %s                                                 | 'true'     | false      | invalid-value
            hostNetwork: %s                                             | 1          | false      | invalid-value
            hostPID: %s                                                 | '${SHARE}' | false      | unrendered-template
            volumes: %s                                                 | {hostPath: {}} | []     | invalid-value
            containers: %s                                              | {name: c}  | [{name: c}] | invalid-value
            securityContext: {runAsUser: %s}                            | '0'        | 1          | invalid-value
            securityContext: {sysctls: %s}                              | {a: b}     | []         | invalid-value
            containers: [{securityContext: {privileged: %s}}]           | '{{ .Values.p }}' | false | unrendered-template
            initContainers: [{securityContext: %s}]                     | [privileged] | {}       | invalid-value
            containers: [{securityContext: {capabilities: {add: %s}}}]  | SYS_ADMIN  | [CHOWN]    | invalid-value
            containers: [{securityContext: {capabilities: {add: [%s]}}}] | '${CAP}'  | CHOWN      | unrendered-template
            containers: [{ports: [{hostPort: %s}]}]                     | '80'       | 0          | invalid-value
            containers: [{livenessProbe: {httpGet: {host: %s}}}]        | 1          | ''         | invalid-value
            """)
    void aFieldOfTheWrongTypeIsOneFinding(String spec, String wrong, String right, String rule) {
        String pod = "{apiVersion: v1, kind: Pod, spec: {" + spec + "}}";

        assertThat(Checks.brief(pod.formatted(wrong))).matches("error " + rule + " spec\\.[^,]+");
        assertThat(Checks.brief(pod.formatted(right))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apiVersion: app/v1, kind: Deployment             | "app/v1" has no Deployment; use apps/v1
            apiVersion: v1, kind: Deployment                 | "v1" has no Deployment; use apps/v1
            apiVersion: extensions/v1beta1, kind: DaemonSet  | "extensions/v1beta1" has no DaemonSet; use apps/v1
            apiVersion: cluster.k8s.io/v1beta1, kind: Cluster | "cluster.k8s.io/v1beta1" has no Cluster; use cluster.x-k8s.io/v1beta1
            kind: Deployment                                 | required; add apiVersion: apps/v1
            kind: Pod                                        | required; add apiVersion: v1
            apiVersion: apps/v1, kind: Deployment            |
            apiVersion: apps.kruise.io/v1, kind: DaemonSet   |
            apiVersion: cluster.k8s.io/v1alpha1, kind: MachineDeployment |
            apiVersion: kind.x-k8s.io/v1alpha4, kind: Cluster |
            """)
    void aWrongApiVersionGetsTheRightOne(String type, String message) {
        assertThat(Checks.diagnostics("{" + type + ", metadata: {name: a}, spec: {template: {}}}"))
                .extracting(found -> found.finding().message())
                .isEqualTo(message == null ? List.of() : List.of(message));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            mode: %s                              | Asign | Assign | spec.mode: "Asign" is not valid here; use one of Assign,
            mode: %s                              | Off   | 'Off'  | "Off" (in quotes)
            domains: [{name: a, weight: %s}]      | -1    | 1      | spec.domains[0].weight: -1 is not valid here; use a whole number of 1 to 1000
            domains: [{name: a}, {name: %s}]      | a     | b      | spec.domains[1]: "a" is listed twice
            domains: [{%s}]                       | weight: 1 | name: a | spec.domains[0].name: required
            rebalance: {minInterval: %s}          | soon  | 10m    | use text that matches
            domains: [{name: a, drain: true, until: '%s'}] | soon | 2999-01-01T00:00:00,5+00:00 | spec.domains[0].until: "soon" is not valid here
            %s: Balanced                          | scaledown | scaleDown | did you mean "scaleDown"?
            """)
    void aPolicyIsHeldToItsCrd(String spec, String wrong, String right, String message) {
        String policy = "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {name: p}, spec: {"
                + spec + "}}";

        assertThat(Checks.diagnostics(policy.formatted(wrong)))
                .singleElement()
                .satisfies(found -> assertThat(found.finding().describe()).contains(message));
        assertThat(Checks.brief(policy.formatted(right))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            template: {spec: {}}               |
            replicas: 2, template: {spec: {}}  | error invalid-value spec.template.spec.replicas
            template: {spec: {hostPID: true}}  | error pod-security spec.template.spec.template.spec.hostPID
            """)
    void aZonalPoolIsHeldToItsWebhookAndItsPodsToTheirLevel(String spec, String expected) {
        assertThat(Checks.brief(POOL.formatted(spec))).isEqualTo(expected == null ? "" : expected);
    }

    @Test
    void everyShippedCrdIsKnown() {
        List<JsonNode> crds = Sources.find(List.of("k8s/crds"), InputStream.nullInputStream(), path -> false).stream()
                .flatMap(source -> source.objects().stream())
                .toList();

        assertThat(crds)
                .isNotEmpty()
                .allSatisfy(crd -> assertThat(Checks.brief("{apiVersion: zonewarden.io/v1alpha1, kind: %s, spec: 1}"
                                .formatted(crd.at("/spec/names/kind"))))
                        .isEqualTo("error invalid-value spec"));
        assertThat(Checks.brief("{apiVersion: zonewarden.io/v1alpha1, kind: Policy}"))
                .isEqualTo("error invalid-value kind");
    }
}
