package io.zonewarden.webhook.podsecurity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import io.zonewarden.webhook.podsecurity.standard.Violation;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodSecurityTest {
    private static final Policy RESTRICTED = new Policy(Level.RESTRICTED, StandardVersion.LATEST);
    private static final PodSecurity PLAIN = Pods.security(Map.of());

    @ParameterizedTest
    @CsvSource(delimiter = '|', emptyValue = "", textBlock = """
            baseline   | 27 | securityContext: {sysctls: [{name: net.ipv4.ip_local_reserved_ports}]}   | ''
            baseline   | 29 | securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time}]}        | ''
            baseline   | 32 | securityContext: {sysctls: [{name: net.ipv4.tcp_rmem}]}                  | ''
            baseline   | 37 | securityContext: {sysctls: [{name: net.ipv4.tcp_notsent_lowat}]}         | ''
            baseline   | 37 | securityContext: {sysctls: [{name: net.ipv4.tcp_slow_start_after_idle}]} | ''
            baseline   | 31 | ''                  | seLinuxOptions: {type: container_engine_t}
            baseline   | 35 | hostUsers: false    | procMount: Unmasked
            restricted | 25 | os: {name: windows} | runAsNonRoot: true
            restricted | 35 | hostUsers: false    | runAsUser: 0, runAsNonRoot: false, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}
            """)
    void allowsFromTheVersionThatRelaxedIt(String name, int since, String spec, String context) {
        JsonNode pod = Pods.pod("a", spec, context);
        Level level = Level.parse(name).orElseThrow();
        assertThat(Pods.failedChecks(PLAIN, pod, new Policy(level, new StandardVersion(since - 1))))
                .isNotEmpty();
        for (StandardVersion version :
                List.of(new StandardVersion(since), new StandardVersion(99), StandardVersion.LATEST)) {
            assertThat(Pods.failedChecks(PLAIN, pod, new Policy(level, version)))
                    .isEmpty();
        }
    }

    @Test
    void restrictedKeepsProcMaskedInAUserNamespace() {
        JsonNode pod = Pods.pod("a", "hostUsers: false", "procMount: Unmasked, " + Pods.HARDENED);
        assertThat(Pods.failedChecks(PLAIN, pod, RESTRICTED)).containsExactly("procMount_restricted");
    }

    @Test
    void aVolumeWithoutASourceIsAnEmptyDirAndAnUnknownSourceIsRefused() {
        JsonNode empty = Pods.pod("a", "volumes: [{name: a}, {name: b, nfs: null}]", Pods.HARDENED);
        JsonNode unknown = Pods.pod("a", "volumes: [{name: a, future: {}}]", Pods.HARDENED);
        assertThat(Pods.failedChecks(PLAIN, empty, RESTRICTED)).isEmpty();
        assertThat(PLAIN.violations("a", PodTemplate.ofPod(unknown), RESTRICTED))
                .extracting(Violation::detail)
                .containsExactly("volume \"a\" uses restricted volume type \"unknown\"");
    }

    /** Labels are written without their prefix, and the result as enforce, audit, warn and the count of bad labels. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                   | ''                                          | privileged:latest privileged:latest privileged:latest 0
            ''                   | enforce: baseline, enforce-version: v1.30   | baseline:v1.30 privileged:latest baseline:v1.30 0
            ''                   | enforce: restricted, warn: baseline         | restricted:latest privileged:latest baseline:latest 0
            ''                   | enforce: baseline, warn-version: v1.2       | baseline:latest privileged:latest baseline:v1.2 0
            ''                   | enforce: Baseline                           | restricted:latest privileged:latest privileged:latest 1
            ''                   | enforce: baseline, enforce-version: v1.030  | baseline:latest privileged:latest baseline:latest 1
            ''                   | audit: strict, warn: strict                 | privileged:latest privileged:latest privileged:latest 2
            Baseline:1.30        | audit: restricted                           | baseline:v1.30 restricted:latest baseline:v1.30 0
            99-pharos-restricted | ''                                          | restricted:latest privileged:latest restricted:latest 0
            99-pharos-restricted | enforce: privileged                         | privileged:latest privileged:latest privileged:latest 0
            00-pharos-privileged | ''                                          | privileged:latest privileged:latest privileged:latest 0
            """)
    void readsLabels(String configured, String labels, String expected) {
        JsonNode namespace = Pods.namespace("a", labels.replaceAll("([a-z-]+):", "pod-security.kubernetes.io/$1:"));
        NamespacePolicy policy =
                Pods.security(Map.of("DEFAULT_ENFORCE", configured)).policyOf(namespace);
        assertThat(policy.enforce() + " " + policy.audit() + " " + policy.warn() + " "
                        + policy.badLabels().size())
                .isEqualTo(expected);
    }

    @Test
    void anImageExemptsOnlyItsOwnContainer() {
        PodSecurity security = Pods.security(
                Map.of("EXEMPT_CHECKS", "privileged namespace=a image=app\r\nappArmorProfile  image=app,"));
        Policy baseline = new Policy(Level.BASELINE, StandardVersion.LATEST);
        ObjectNode pod = Pods.pod(
                "a",
                "containers: [{name: other, image: other, securityContext: {privileged: true}}]",
                "privileged: true");
        pod.withObject("/metadata/annotations").put("container.apparmor.security.beta.kubernetes.io/app", "unconfined");

        assertThat(security.violations("a", PodTemplate.ofPod(pod), baseline))
                .extracting(Violation::detail)
                .containsExactly("container \"other\" must not set securityContext.privileged=true");
        assertThat(security.violations("b", PodTemplate.ofPod(pod), baseline))
                .extracting(Violation::detail)
                .containsExactly("containers \"app\", \"other\" must not set securityContext.privileged=true");
        assertThat(Pods.failedChecks(
                        security,
                        Pods.pod("a", "securityContext: {appArmorProfile: {type: Unconfined}}", ""),
                        baseline))
                .containsExactly("appArmorProfile");
    }

    @Test
    void anExemptionFromARestrictedCheckKeepsItsBaselineTwin() {
        PodSecurity security = Pods.security(
                Map.of("EXEMPT_CHECKS", "restrictedVolumes namespace=a, capabilities_restricted image=app"));
        String context = Pods.HARDENED.replace("drop: [ALL]", "add: [%s]");
        JsonNode mild = Pods.pod("a", "volumes: [{name: v, nfs: {}}]", context.formatted("CHOWN"));
        JsonNode wild = Pods.pod("a", "volumes: [{name: v, hostPath: {}}]", context.formatted("SYS_ADMIN"));
        assertThat(Pods.failedChecks(security, mild, RESTRICTED)).isEmpty();
        assertThat(Pods.failedChecks(security, wild, RESTRICTED))
                .containsExactly("capabilities_baseline", "hostPathVolumes");
    }

    @ParameterizedTest
    @CsvSource({
        "r.example/a, r.example/a, true",
        "r.example/a, r.example/a:1, true",
        "r.example/a, r.example/a:1@sha256:00, true",
        "r.example/a, r.example/ab, false",
        "r.example/a, r.example/a/b, false",
        "r.example, r.example:5000/a, false",
        "r.example:5000/a, r.example:5000/a:1, true",
        "a:1, a:1, true",
        "a:1, a:10, false",
        "a:1, a:1@sha256:00, false",
        "r.example/a/*, r.example/a/b:1, true",
        "r.example/a/*, r.example/ab/c, false"
    })
    void matchesImages(String pattern, String image, boolean matches) {
        assertThat(CheckExemption.parse("V", "privileged image=" + pattern).matches(image))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DEFAULT_ENFORCE   | strict                             | use privileged, baseline or restricted
            DEFAULT_WARN      | baseline:v2                        | restricted:v1.34
            EXEMPT_NAMESPACES | team-*                             | exact names
            EXEMPT_CHECKS     | hostPort namespace=a               | hostPorts
            EXEMPT_CHECKS     | hostPorts                          | add namespace=NAME
            EXEMPT_CHECKS     | hostPorts namespace=               | exact name
            EXEMPT_CHECKS     | hostPorts ns=a                     | write CHECK namespace=NAME
            EXEMPT_CHECKS     | hostPorts namespace=a namespace=b  | at most once
            EXEMPT_CHECKS     | hostPorts image=*                  | ends in /*
            EXEMPT_CHECKS     | hostNamespaces image=a             | use namespace= alone
            DENY_WORKLOADS    | yes                                | true or false
            """)
    void aBadSettingNamesItselfAndTheRemedy(String name, String value, String remedy) {
        assertThatThrownBy(() -> Pods.security(Map.of(name, value)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("ZONEWARDEN_POD_SECURITY_" + name, remedy);
    }

    /** The last column lists the fields that are filled in. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            37 | ''                  | ''                                   | allowPrivilegeEscalation, capabilities.drop, seccompProfile, runAsNonRoot
            7  | ''                  | ''                                   | runAsNonRoot
            21 | ''                  | ''                                   | allowPrivilegeEscalation, seccompProfile, runAsNonRoot
            37 | ''                  | runAsUser: 0                         | allowPrivilegeEscalation, capabilities.drop, seccompProfile
            37 | securityContext: {runAsUser: 0} | ''                       | allowPrivilegeEscalation, capabilities.drop, seccompProfile
            37 | securityContext: {runAsUser: 0} | runAsUser: 1             | allowPrivilegeEscalation, capabilities.drop, seccompProfile, runAsNonRoot
            35 | hostUsers: false    | ''                                   | allowPrivilegeEscalation, capabilities.drop, seccompProfile
            34 | hostUsers: false    | ''                                   | allowPrivilegeEscalation, capabilities.drop, seccompProfile, runAsNonRoot
            37 | ''                  | privileged: true                     | capabilities.drop, seccompProfile, runAsNonRoot
            37 | ''                  | capabilities: {add: [CAP_SYS_ADMIN]} | capabilities.drop, seccompProfile, runAsNonRoot
            24 | os: {name: windows} | ''                                   | runAsNonRoot
            37 | os: {name: windows} | windowsOptions: {runAsUserName: ContainerAdministrator} | ''
            37 | securityContext: {runAsNonRoot: false, seccompProfile: {type: Unconfined}} | allowPrivilegeEscalation: true | capabilities.drop
            """)
    void fillsIn(int minor, String spec, String context, String fields) {
        PodTemplate pod = PodTemplate.ofPod(Pods.pod("a", spec, context));
        assertThat(PLAIN.defaults("a", pod, pod.containers(), new StandardVersion(minor))
                        .fields())
                .isEqualTo(fields);
    }

    @ParameterizedTest
    @CsvSource({
        "seccomp.security.alpha.kubernetes.io/pod, unconfined, false",
        "seccomp.security.alpha.kubernetes.io/pod, runtime/default, true",
        "container.seccomp.security.alpha.kubernetes.io/app, localhost/p, false",
        "container.seccomp.security.alpha.kubernetes.io/other, localhost/p, true"
    })
    void neverAddsSeccompAgainstAnAnnotation(String key, String value, boolean added) {
        ObjectNode pod = Pods.pod("a", "", "");
        pod.withObject("/metadata/annotations").put(key, value);
        assertThat(PLAIN.withDefaults("a", pod, StandardVersion.LATEST)
                        .at("/spec/containers/0/securityContext")
                        .has("seccompProfile"))
                .isEqualTo(added);
    }
}
