package io.zonewarden.webhook.podsecurity;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The built-in plugin answers before any validating webhook, so here it is off and every refusal is ours. */
class PodEnforcementIT {
    private static final Resource PODS = new Resource("", "v1", "pods");

    @Test
    void guardsLabelledAndUnlabelledNamespaces() throws Exception {
        try (ControlPlane plane = new ControlPlane("--disable-admission-plugins=PodSecurity")) {
            plane.apply(List.of(
                    Pods.namespace("labelled", Pods.ENFORCE + ": baseline"),
                    Pods.namespace("ingress", ""),
                    Pods.namespace("misspelt", Pods.ENFORCE + ": baselin")));
            Service service = new Installation(plane, "pod-security-default")
                    .serve(Map.of(
                            "ZONEWARDEN_POD_SECURITY_DENY_WORKLOADS", "true",
                            "ZONEWARDEN_POD_SECURITY_EXEMPT_CHECKS",
                                    "hostNamespaces namespace=ingress, runAsUser image=app, runAsNonRoot image=app"));

            deniesPods(plane, service);
            checksUpdatesThatChangeWhatRuns(plane);
            deniesWorkloadsAndBadLabels(plane);
            service.close();
            failsClosedOnlyWhereItIsTheOnlyGuard(plane);
        }
    }

    private static void deniesPods(ControlPlane plane, Service service) {
        Map.of("default", "restricted", "labelled", "baseline", "misspelt", "restricted")
                .forEach(
                        (namespace, level) -> assertThat(plane.tryApply(Pods.pod(namespace, "hostPID: true", "")
                                                .toString())
                                        .err())
                                .contains(
                                        "(Forbidden)",
                                        "pods.zonewarden.io\" denied the request: violates PodSecurity \"" + level
                                                + ":latest\": host namespaces (hostPID=true). To fix: set spec.hostPID to false"));
        assertThat(service.metric(
                        "zonewarden_pod_security_violations_total",
                        "check=hostNamespaces",
                        "level=restricted",
                        "outcome=denied"))
                .isEqualTo(2);
        plane.api().create(PODS, Pods.pod("ingress", "hostPID: true", "runAsUser: 0"));
        plane.api().create(PODS, Pods.pod("kube-system", "", "privileged: true"));
    }

    private static void checksUpdatesThatChangeWhatRuns(ControlPlane plane) {
        plane.kubectl("set", "image", "pod/p", "-n", "ingress", "app=app:2");
        assertThat(plane.kubectlWithInput("", "set", "image", "pod/p", "-n", "ingress", "app=other:1")
                        .err())
                .contains("denied the request", "must not set runAsUser=0");
        assertThat(plane.kubectlWithInput("", "debug", "p", "-n", "ingress", "--image=debug:1", "--profile=sysadmin")
                        .err())
                .contains("denied the request", "set spec.ephemeralContainers[0].securityContext.privileged to false");
    }

    private static void deniesWorkloadsAndBadLabels(ControlPlane plane) {
        plane.apply(Pods.workload("Deployment", Pods.pod("default", "", "")).toString());
        assertThat(plane.tryApply(Pods.workload("CronJob", Pods.pod("default", "hostIPC: true", ""))
                                .toString())
                        .err())
                .contains("denied the request", "set spec.jobTemplate.spec.template.spec.hostIPC to false");
        plane.kubectl("label", "namespace", "misspelt", "team=a");
        assertThat(plane.kubectlWithInput("", "label", "namespace", "labelled", Pods.ENFORCE + "-version=1.30")
                        .err())
                .contains("must be \"latest\" or \"v1.x\"");
    }

    private static void failsClosedOnlyWhereItIsTheOnlyGuard(ControlPlane plane) {
        assertThatThrownBy(() -> plane.api().create(PODS, Pods.pod("default", "", "")))
                .hasMessageContaining("failed calling webhook");
        assertThat(plane.kubectlWithInput("", "set", "image", "pod/p", "-n", "ingress", "app=app:3")
                        .err())
                .contains("failed calling webhook");
        plane.api().create(PODS, Pods.pod("labelled", "", ""));
        plane.api().create(PODS, Pods.pod(Installation.NAMESPACE, "", ""));
        plane.kubectl("label", "pod/p", "-n", "ingress", "team=a");
        plane.kubectl("delete", "pod/p", "-n", "ingress");
        plane.kubectl("label", "namespace", "default", Pods.ENFORCE + "=baseline");
        eventually(() -> plane.api().create(PODS, Pods.pod("default", "", "")));
    }
}
