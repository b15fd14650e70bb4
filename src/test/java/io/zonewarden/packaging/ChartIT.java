package io.zonewarden.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.ControlPlane;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChartIT {
    @Test
    void installsUpgradesAndUninstallsLeavingTheCrds() throws Exception {
        try (ControlPlane plane = ControlPlane.shared()) {
            helm(plane, "install", "zonewarden", Helm.CHART, "--create-namespace");
            assertThat(plane.kubectl("get", "deployments", "-n", "platform", "-o", "name"))
                    .contains("zonewarden");
            assertThat(placementWebhook(plane)).isEqualTo("platform Ignore");

            helm(plane, "upgrade", "zonewarden", Helm.CHART, "--set", "failClosed=true,components.zonal-pools=true");
            assertThat(placementWebhook(plane)).isEqualTo("platform Fail");

            helm(plane, "uninstall", "zonewarden");
            assertThat(plane.kubectl("get", "mutatingwebhookconfigurations,validatingwebhookconfigurations"))
                    .isEmpty();
            assertThat(plane.kubectl("get", "crds", "-o", "name")).contains("placementpolicies", "zonalpools");
        }
    }

    private static String placementWebhook(ControlPlane plane) {
        return plane.kubectl(
                "get",
                "mutatingwebhookconfiguration/zonewarden",
                "-o=jsonpath={.webhooks[?(@.name=='place.machines.zonewarden.io')].clientConfig.service.namespace}"
                        + " {.webhooks[?(@.name=='place.machines.zonewarden.io')].failurePolicy}");
    }

    private static void helm(ControlPlane plane, String... arguments) {
        Stream<String> target = Stream.of("--namespace=platform", "--kubeconfig=" + plane.kubeconfig());
        Helm.run("", Stream.concat(Stream.of(arguments), target).toArray(String[]::new))
                .orThrow();
    }
}
