package io.zonewarden.webhook.podsecurity;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The base install, in front of the API server's own plugin. */
@SuppressWarnings("NullAway.Init")
class PodDefaultsIT {
    private static final Resource PODS = new Resource("", "v1", "pods");

    @AutoClose
    private static ControlPlane plane;

    private static Service service;

    @BeforeAll
    static void start() throws IOException {
        plane = ControlPlane.shared();
        plane.apply(List.of(
                Pods.namespace("strict", Pods.ENFORCE + ": restricted"),
                Pods.namespace("warned", "pod-security.kubernetes.io/warn: baseline"),
                Pods.namespace("opted-in", "zonewarden.io/pod-defaults: enabled"),
                Pods.namespace("opted-out", Pods.ENFORCE + ": restricted, zonewarden.io/pod-defaults: disabled")));
        SidecarInjector.install(plane);
        service = new Installation(plane).serve(Map.of());
    }

    @Test
    void aBarePodIsAdmittedWithAWarningAndCanBeDebugged() {
        Subprocess.Result created = plane.tryApply(Pods.pod("strict", "", "").toString());
        created.orThrow();
        assertThat(created.err()).contains("the image must not run as root").doesNotContain("violate");

        plane.kubectl("debug", "p", "-n", "strict", "--image=debug:1", "--profile=baseline");
        JsonNode spec =
                plane.api().get(PODS.at(new Key("strict", "p"))).orElseThrow().path("spec");
        assertThat(List.of(spec.at("/containers/0/securityContext"), spec.at("/ephemeralContainers/0/securityContext")))
                .containsOnly(yaml("{%s}", Pods.HARDENED));
        assertThat(service.metric("zonewarden_pod_security_defaults_total", "check=runAsNonRoot"))
                .isGreaterThanOrEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            strict    | runAsUser: 0                         | must not set runAsUser=0
            strict    | privileged: true                     | must not set securityContext.privileged=true
            strict    | capabilities: {add: [CAP_SYS_ADMIN]} | must not include "CAP_SYS_ADMIN"
            opted-out | ''                                   | must set securityContext.runAsNonRoot=true
            """)
    void whatDefaultsCannotMendIsForbiddenAndNotInvalid(String namespace, String context, String detail) {
        assertThatThrownBy(() -> create(Pods.pod(namespace, "", context)))
                .isInstanceOfSatisfying(
                        ApiException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(403))
                .hasMessageContaining(detail);
    }

    @Test
    void aSidecarThatIsInjectedAfterUsGetsDefaultsToo() {
        ObjectNode pod = Pods.pod("strict", "", "");
        pod.withObject("/metadata/labels").put("inject", "sidecar");
        double before = service.metric("zonewarden_reviews_total", "webhook=/mutate/pods", "outcome=patched");

        assertThat(create(pod).at("/spec/containers").findValues("securityContext"))
                .hasSize(2)
                .containsOnly(yaml("{%s}", Pods.HARDENED));
        assertThat(service.metric("zonewarden_reviews_total", "webhook=/mutate/pods", "outcome=patched"))
                .isEqualTo(before + 2);
    }

    @Test
    void onlyAPodThatLacksADefaultIsSentToUs() {
        ObjectNode hardened = yaml("{%s}", Pods.HARDENED);
        for (String lacking :
                List.of("", "allowPrivilegeEscalation", "capabilities", "seccompProfile", "runAsNonRoot")) {
            ObjectNode pod = Pods.pod("strict", "", "");
            pod.withObject("/spec/containers/0")
                    .set("securityContext", hardened.deepCopy().without(lacking));
            double before = service.metric("zonewarden_reviews_total", "webhook=/mutate/pods");

            assertThat(create(pod).at("/spec/containers/0/securityContext")).isEqualTo(hardened);
            assertThat(service.metric("zonewarden_reviews_total", "webhook=/mutate/pods") > before)
                    .as("called, for a pod that lacks \"%s\"", lacking)
                    .isEqualTo(!lacking.isEmpty());
        }
    }

    @Test
    void theDocumentedDryRunListsPodsThatTheDefaultWouldRefuse() {
        create(Pods.pod("default", "hostPID: true", ""));
        assertThat(plane.kubectlWithInput(
                                "",
                                "label",
                                "--dry-run=server",
                                "namespace",
                                "-l",
                                "!" + Pods.ENFORCE,
                                Pods.ENFORCE + "=restricted")
                        .err())
                .contains("existing pods in namespace \"default\"", "host namespaces");
    }

    @Test
    void aWindowsPodGetsNoLinuxField() {
        assertThat(create(Pods.pod("strict", "os: {name: windows}", "")).at("/spec/containers/0/securityContext"))
                .isEqualTo(yaml("runAsNonRoot: true"));
    }

    @Test
    void theLabelTurnsDefaultsOn() {
        assertThat(create(Pods.pod("opted-in", "", "")).at("/spec/containers/0/securityContext"))
                .isEqualTo(yaml("{%s}", Pods.HARDENED));
    }

    @Test
    void theFirstPodOfANewNamespaceGetsDefaults() {
        plane.api().create(Resource.NAMESPACES, Pods.namespace("fresh", Pods.ENFORCE + ": restricted"));
        assertThat(create(Pods.pod("fresh", "", ""))
                        .at("/spec/containers/0/securityContext/runAsNonRoot")
                        .booleanValue())
                .isTrue();
    }

    @Test
    void anUnlabelledNamespaceDoesNotCallUs() {
        double before = service.metric("zonewarden_reviews_total");
        plane.api().create(Resource.NAMESPACES, Pods.namespace("plain", ""));
        create(Pods.pod("plain", "", "privileged: true"));
        plane.apply(Pods.workload("Deployment", Pods.pod("plain", "", "")).toString());
        assertThat(service.metric("zonewarden_reviews_total")).isEqualTo(before);
    }

    @Test
    void everyKindOfWorkloadGetsOneWarningAndOurAdvice() {
        for (String kind : List.of(
                "Deployment",
                "StatefulSet",
                "DaemonSet",
                "ReplicaSet",
                "ReplicationController",
                "Job",
                "CronJob",
                "PodTemplate")) {
            Subprocess.Result applied = plane.tryApply(
                    Pods.workload(kind, Pods.pod("warned", "hostPID: true", "")).toString());
            applied.orThrow();
            assertThat(applied.err())
                    .as(kind)
                    .containsOnlyOnce("would violate PodSecurity")
                    .contains("template.spec.hostPID to false");
        }
    }

    @Test
    void aBadDefaultsLabelIsRefused() {
        assertThat(plane.tryApply(Pods.namespace("typo", "zonewarden.io/pod-defaults: enable")
                                .toString())
                        .err())
                .contains("metadata.labels[zonewarden.io/pod-defaults]", "must be enabled or disabled");
    }

    private static JsonNode create(ObjectNode pod) {
        pod.withObject("/metadata").put("generateName", "p-").remove("name");
        return plane.api().create(PODS, pod);
    }
}
