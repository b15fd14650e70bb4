package io.zonewarden.platform.controller;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Service;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QueuesIT {
    private static final Capi CAPI = Capi.LATEST;

    @Test
    void aControllerWhoseRequestsHangHoldsUpNoOther() throws Exception {
        try (ControlPlane plane = ControlPlane.shared();
                ServerSocket silent = new ServerSocket(0, 100, InetAddress.getLoopbackAddress())) {
            plane.installClusterApi(CAPI.version());
            Installation installation = new Installation(plane);
            plane.apply("""
                    apiVersion: admissionregistration.k8s.io/v1
                    kind: ValidatingWebhookConfiguration
                    metadata: {name: silent}
                    webhooks:
                      - name: silent.example.com
                        admissionReviewVersions: [v1]
                        clientConfig: {url: "https://127.0.0.1:%d/"}
                        sideEffects: None
                        timeoutSeconds: 30
                        rules:
                          - {apiGroups: [zonewarden.io], apiVersions: ["*"], resources: [placementpolicies/status], operations: [UPDATE]}
                    """.formatted(silent.getLocalPort()));
            for (int i = 0; i < 60; i++) {
                Capi.create(
                        plane.api(),
                        yaml(
                                "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {namespace: default, name: p%d}}",
                                i));
            }
            Service service = installation.launch(Map.of()).awaitReady();
            eventually(() -> assertThat(depth(service)).isGreaterThan(50));

            Key cluster = new Machines(plane.api(), CAPI).cluster("prod", "a", "b");

            eventually(() -> assertThat(Condition.find(
                            plane.api()
                                    .get(CAPI.resource("clusters").at(cluster))
                                    .orElseThrow(),
                            "SufficientNodes"))
                    .isPresent());
            assertThat(depth(service)).isGreaterThan(40);
        }
    }

    private static double depth(Service service) {
        return service.metric("zonewarden_workqueue_depth", "reconciler=placementpolicies");
    }
}
