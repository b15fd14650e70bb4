package io.zonewarden.cluster.domains;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.SmallCrds.INFRASTRUCTURE;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A new leader meets 40 Clusters whose provider's conversion webhook takes calls and never answers. */
class HangingProviderIT {
    private static final Key HEALTHY = new Key("default", "healthy");

    @Test
    void aHealthyClusterSyncsAndBacksOffWithoutWaitingForThem() throws Exception {
        try (ControlPlane plane = ControlPlane.shared();
                ServerSocket webhook = new ServerSocket(0, 1_000, InetAddress.getLoopbackAddress())) {
            KubeApi api = plane.api();
            plane.installClusterApi(ApiVersion.V1BETA2);
            plane.apply(List.of(SmallCrds.crd(INFRASTRUCTURE, "v1beta2", "GoodCluster"), hangingCrd(webhook)));
            Installation installation = new Installation(plane);
            for (int i = 0; i < 40; i++) {
                createPair(api, "v1alpha1", "HangingCluster", "hanging-" + i);
            }
            JsonNode infra = createPair(api, "v1beta2", "GoodCluster", HEALTHY.name());
            Capi.create(api, worker("well", "a").set("status", yaml("nodeRef: {name: well}")));
            JsonNode machine = Capi.create(api, worker("doomed", "b"));
            Service leader = installation.launch(Map.of()).awaitReady();
            eventually(() -> assertThat(domains(api)).containsExactly("a"));

            Capi.patchStatus(api, infra, yaml("failureDomains: [{name: a}, {name: b}]"));
            eventually(() -> assertThat(domains(api)).containsExactly("a", "b"));
            Capi.patchStatus(
                    api, machine, yaml("{phase: Failed, deprecated: {v1beta1: {failureReason: CreateError}}}"));
            eventually(() -> assertThat(leader.metric("zonewarden_domain_backoff_strikes", "domain=b"))
                    .isEqualTo(1));

            // Each read of the hanging kind fails after three seconds. Had those come first, 40 would have failed by
            // now.
            eventually(() -> assertThat(failedReads(leader)).isPositive());
            assertThat(failedReads(leader)).isLessThan(20);
        }
    }

    private static ObjectNode worker(String name, String domain) {
        ObjectNode worker = Capi.in(domain, Capi.LATEST.worker(HEALTHY, name, "md"));
        worker.withObject("/spec/bootstrap").put("dataSecretName", "data");
        return worker;
    }

    private static double failedReads(Service leader) {
        return leader.metric("zonewarden_reconciliations_total", "reconciler=domains", "result=error");
    }

    private static List<String> domains(KubeApi api) {
        return Cluster.of(api.get(Capi.LATEST.resource("clusters").at(HEALTHY)).orElseThrow())
                .domainNames();
    }

    /** Stored as v1alpha1, and read by us as v1beta2. */
    private static ObjectNode hangingCrd(ServerSocket webhook) {
        ObjectNode crd = SmallCrds.crd(INFRASTRUCTURE, "v1beta2", "HangingCluster");
        ObjectNode served = (ObjectNode) crd.at("/spec/versions/0");
        crd.withArray("/spec/versions").add(served.deepCopy().put("name", "v1alpha1"));
        served.put("storage", false);
        crd.withObject("/spec")
                .set(
                        "conversion",
                        yaml(
                                "{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: 'https://127.0.0.1:%s'}}}",
                                webhook.getLocalPort()));
        return crd;
    }

    private static JsonNode createPair(KubeApi api, String version, String kind, String name) {
        JsonNode infra = Capi.create(api, yaml("""
                {apiVersion: %s/%s, kind: %s, metadata: {namespace: default, name: %s},
                 status: {ready: true, failureDomains: [{name: a}]}}""", INFRASTRUCTURE, version, kind, name));
        ObjectNode cluster = Capi.LATEST.cluster(HEALTHY.sibling(name));
        cluster.withObject("/spec").set("infrastructureRef", Capi.LATEST.infrastructureRef(kind, name));
        Capi.create(api, cluster);
        return infra;
    }
}
