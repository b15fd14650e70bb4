package io.zonewarden.resilience.health;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The default install, which reads no workload cluster, on v1beta1. */
class BackOffIT {
    private static final Capi CAPI = new Capi(ApiVersion.V1BETA1);
    private static final Map<String, String> SETTINGS =
            Map.of("ZONEWARDEN_RESYNC_PERIOD", "300ms", "ZONEWARDEN_DRAIN_SECONDS", "0");

    @Test
    void outlivesItsMachineAndItsLeaderButNotItsCluster() throws Exception {
        try (ControlPlane plane = ControlPlane.shared()) {
            plane.installClusterApi(CAPI.version());
            KubeApi api = plane.api();
            Tenant prod = Tenant.create(api, CAPI, "prod");
            Capi.patchStatus(
                    api,
                    prod.object(),
                    yaml("conditions: [{type: Ready, status: 'True', lastTransitionTime: '2020-01-01T00:00:00Z'}]"));
            prod.deployment(2);
            prod.join(prod.machine("a1", "a"));
            JsonNode doomed = prod.machine("b1", "b");
            Installation installation = new Installation(plane);
            Service first = installation.launch(SETTINGS).awaitReady();
            prod.awaitCondition("False", "ScalingUp", "1 of 2 desired", "the workload cluster is not read");
            Service second = installation.launch(SETTINGS);

            Capi.patchStatus(api, doomed, yaml("{phase: Failed, failureReason: InsufficientResources}"));
            prod.awaitCondition("False", "MachinesFailed", "b1");
            eventually(() ->
                    assertThat(prod.backOffs()).extracting(BackOff::domain).containsExactly("b"));
            List<BackOff> imposed = prod.backOffs();
            assertThat(Condition.find(prod.object(), "Ready")).isPresent();

            prod.delete(doomed);
            installation.register(second.awaitReady().url(), plane.certificate().certificate());
            prod.join(prod.machine("c1", "c"));
            prod.awaitCondition("True", "NodesAvailable");
            JsonNode placedByTheFollower = prod.machine("next", "");
            assertThat(Json.text(placedByTheFollower.at("/spec/failureDomain"))).isIn("a", "c");
            prod.delete(placedByTheFollower);
            first.process().terminate();

            eventually(() -> assertThat(second.metric("zonewarden_domain_backoff_strikes", "domain=b"))
                    .isEqualTo(1));
            prod.awaitCondition("True", "NodesAvailable");
            assertThat(prod.backOffs()).isEqualTo(imposed);
            assertThat(prod.events()).containsOnlyOnce("Warning DomainBackOff", "Warning MachinesFailed");
            assertWritesNothing(prod, second);

            prod.delete(prod.object());
            eventually(() -> assertThat(api.list(
                            Resource.CONFIG_MAPS,
                            Selection.in(Installation.NAMESPACE).withLabels("zonewarden.io/back-offs"),
                            BackOffFormat.RECORDS::read))
                    .isEmpty());
            eventually(() ->
                    assertThat(second.metrics()).doesNotContain("zonewarden_cluster_health{", "backoff_strikes{"));
        }
    }

    private static void assertWritesNothing(Tenant tenant, Service leader) {
        JsonNode before = tenant.object();
        double rounds = leader.metric("zonewarden_reconciliations_total", "reconciler=sufficient-nodes");

        eventually(() -> assertThat(leader.metric("zonewarden_reconciliations_total", "reconciler=sufficient-nodes"))
                .isGreaterThan(rounds + 3));

        assertThat(tenant.object()).isEqualTo(before);
        assertThat(leader.metric("zonewarden_reconciliations_total", "reconciler=back-off", "result=updated"))
                .isZero();
    }
}
