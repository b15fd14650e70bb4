package io.zonewarden.scheduler;

import static io.zonewarden.scheduler.ExtenderFixtures.machine;
import static io.zonewarden.scheduler.ExtenderFixtures.names;
import static io.zonewarden.scheduler.ExtenderFixtures.node;
import static io.zonewarden.scheduler.ExtenderRig.CLUSTER;
import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.zonewarden.platform.certs.DevelopmentCa;
import io.zonewarden.platform.certs.Handshakes;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.RawCaller;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchedulerIT {
    private static final Resource PODS = new Resource("", "v1", "pods");
    private static final String LAST_CALL = "zonewarden_scheduler_last_call_timestamp_seconds";
    private static final byte[] A_AND_B = names(List.of("a1", "b1"));

    @AutoClose
    private static ExtenderRig rig;

    private static Service service;

    @BeforeAll
    static void start() throws Exception {
        rig = new ExtenderRig();
        for (String domain : List.of("a", "b", "c")) {
            Capi.create(rig.plane.api(), machine(CLUSTER, domain + "1", domain));
        }
    }

    @BeforeEach
    void serve() {
        if (service == null) {
            service = rig.serve();
        }
    }

    @Test
    void aCertificateIsGoodForOneClusterAndForNoWebhook() throws Exception {
        HttpClient ours = rig.client(Optional.of(rig.clientPair));
        assertThat(rig.post(ours, "/scheduler/default/other/filter", A_AND_B).statusCode())
                .isEqualTo(403);
        assertThat(rig.post(ours, "/mutate/machines", A_AND_B).statusCode()).isEqualTo(404);
        assertThat(rig.post(ours, "/metrics", A_AND_B).statusCode()).isEqualTo(404);

        Path foreign = new DevelopmentCa(rig.plane.directory().resolve("foreign")).client("prod", "default");
        for (HttpClient refused : List.of(rig.client(Optional.empty()), rig.client(Optional.of(foreign)))) {
            assertThatIOException().isThrownBy(() -> rig.post(refused, "/scheduler/default/prod/filter", A_AND_B));
        }
    }

    @Test
    void isNeutralInAuditMode() {
        rig.setMode("Audit");
        eventually(() -> assertThat(kept()).containsExactly("a1", "b1"));
        rig.setMode("Assign");
        eventually(() -> assertThat(kept()).containsExactly("a1"));
    }

    @Test
    void badAndBrokenOffCallsGiveTheirMemoryBack() throws Exception {
        // Only announced: the service hangs up on a refused body that takes long to arrive.
        try (RawCaller large = rig.rawCaller()) {
            large.announce("/scheduler/default/prod/filter", ExtenderCall.MAX_BYTES + 1);
            assertThat(large.statusLine()).contains("413");
        }
        assertThat(rig.call("filter", "[]".getBytes(UTF_8)).body()).isEqualTo("the body must be an object\n");
        try (Socket stalled = Handshakes.context(rig.authority.folder(), Optional.of(rig.clientPair))
                .getSocketFactory()
                .createSocket("127.0.0.1", rig.port)) {
            String head = "POST /scheduler/default/prod/filter HTTP/1.1\r\nHost: test\r\nExpect: 100-continue\r\n"
                    + "Content-Length: " + ExtenderCall.MAX_BYTES + "\r\n\r\n{";
            stalled.getOutputStream().write(head.getBytes(UTF_8));
            assertThat(new String(stalled.getInputStream().readNBytes(12), UTF_8))
                    .endsWith("100");
            eventually(
                    () -> assertThat(rig.call("filter", A_AND_B).statusCode()).isEqualTo(429));
        }
        eventually(() -> assertThat(rig.call("filter", A_AND_B).statusCode()).isEqualTo(200));
    }

    @Test
    void theLastCallIsAMetricWhileItsClusterExists() throws Exception {
        HttpClient client = rig.client(Optional.of(rig.authority.client("brief", "default")));
        assertThat(rig.post(client, "/scheduler/default/brief/prioritize", A_AND_B)
                        .body())
                .isEqualTo("[{\"Host\":\"a1\",\"Score\":5},{\"Host\":\"b1\",\"Score\":5}]");
        assertThat(service.metric(LAST_CALL, "cluster=brief")).isZero();

        Capi.create(rig.plane.api(), Capi.LATEST.cluster(new Key("default", "brief"), "a"));
        eventually(() -> {
            rig.post(client, "/scheduler/default/brief/filter", A_AND_B);
            assertThat(service.metric(LAST_CALL, "namespace=default", "cluster=brief"))
                    .isPositive();
        });
        rig.plane.kubectl("delete", "cluster", "brief");
        eventually(() -> assertThat(service.metric(LAST_CALL, "cluster=brief")).isZero());
    }

    /**  Every pod prefers b1, so only the extender can keep it away. */
    @Test
    void aRealSchedulerAvoidsTheCordonedDomainAndStillBindsWithUsDown() throws Exception {
        try (ControlPlane workload = new ControlPlane("--disable-admission-plugins=TaintNodesByCondition")) {
            List.of("a1", "b1", "c1").forEach(name -> workload.api().create(Resource.NODES, node(name, "")));
            Subprocess scheduler = startScheduler(workload, true);
            assertThat(schedule(workload, "by-name", ""))
                    .containsAnyOf("a1", "c1")
                    .doesNotContain("b1");
            assertThat(schedule(workload, "pinned", "b1")).containsOnly("b1");
            scheduler.close();

            workload.api().create(Resource.NODES, node("no-machine", "b"));
            startScheduler(workload, false);
            assertThat(schedule(workload, "whole", "")).isSubsetOf("a1", "c1");

            service.close();
            service = null;
            assertThat(schedule(workload, "alone", "")).isSubsetOf("b1", "no-machine");
        }
    }

    private static List<String> kept() throws Exception {
        return Json.strings(Json.parse(rig.call("filter", A_AND_B).body()).path("NodeNames"));
    }

    /** The shipped configuration, with its blanks and paths filled in. */
    private static Subprocess startScheduler(ControlPlane workload, boolean namesOnly) throws IOException {
        String configuration = Files.readString(Path.of("k8s/components/scheduler-extender/kube-scheduler.yaml"))
                .replace("ADDRESS/scheduler/NAMESPACE/CLUSTER", "127.0.0.1:" + rig.port + "/scheduler/" + CLUSTER)
                .replace("/etc/kubernetes/scheduler.conf", workload.kubeconfig().toString())
                .replace(
                        "/etc/kubernetes/zonewarden/ca.crt",
                        rig.authority.authorityFile().toString())
                .replace("/etc/kubernetes/zonewarden", rig.clientPair.toString())
                .replace("nodeCacheCapable: true", "nodeCacheCapable: " + namesOnly)
                // A busy test machine must not pass for an outage.
                .replace("httpTimeout: 1s", "httpTimeout: 30s");
        Path file = Files.writeString(workload.directory().resolve("kube-scheduler.yaml"), configuration);
        return workload.start("kube-scheduler", "--config=" + file, "--leader-elect=false", "--secure-port=0");
    }

    /** Creates six pods, and returns the Nodes that they are bound to. */
    private static List<String> schedule(ControlPlane workload, String batch, String onlyNode) {
        for (int i = 0; i < 6; i++) {
            workload.api()
                    .create(
                            PODS,
                            yaml(
                                    """
                    apiVersion: v1
                    kind: Pod
                    metadata: {name: %1$s-%2$d, namespace: default, labels: {batch: %1$s}}
                    spec:
                      containers: [{name: app, image: app}]
                      affinity:
                        nodeAffinity:
                          requiredDuringSchedulingIgnoredDuringExecution:
                            nodeSelectorTerms: [{matchFields: [{key: metadata.name, %3$s}]}]
                          preferredDuringSchedulingIgnoredDuringExecution:
                            - {weight: 100, preference: {matchFields: [{key: metadata.name, operator: In, values: [b1]}]}}
                            - weight: 100
                              preference: {matchFields: [{key: metadata.name, operator: In, values: [no-machine]}]}
                    """,
                                    batch,
                                    i,
                                    onlyNode.isEmpty()
                                            ? "operator: NotIn, values: [none]"
                                            : "operator: In, values: [" + onlyNode + "]"));
        }
        eventually(() -> assertThat(nodesOf(workload, batch)).hasSize(6).doesNotContain(""));
        return nodesOf(workload, batch);
    }

    private static List<String> nodesOf(ControlPlane workload, String batch) {
        return workload.api()
                .list(PODS, Selection.ALL.withLabels("batch=" + batch), pod -> Json.text(pod.at("/spec/nodeName")));
    }
}
