package io.zonewarden.upgrade;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.LoopbackCertificate;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * An upgrade and a rollback, with a replica of each build running. The test looks only at what a user can see, so it
 * holds however the records are read and written.
 */
@Tag("upgrade")
class MixedReleasesIT {
    private static final Capi CAPI = Capi.LATEST;
    private static final Key SECRET = new Key(Installation.NAMESPACE, "zonewarden-certificates");
    private static final Map<String, String> VARIABLES = Map.of(
            "ZONEWARDEN_CERT_DIR",
            "",
            "ZONEWARDEN_CERT_HOSTS",
            "127.0.0.1",
            "ZONEWARDEN_PLACEMENT_MODE",
            "Assign",
            "ZONEWARDEN_DRAIN_SECONDS",
            "0",
            "ZONEWARDEN_BACKOFF_INITIAL",
            "1h");

    @AutoClose
    private ControlPlane plane;

    private Installation installation;
    private Machines machines;
    private ReviewClient client;

    /** What one leader leaves for the next: a back-off, a move in flight and a stopped rebalancing. */
    private record Handover(Key backedOff, PoolObjects moving, PoolObjects stopped) {}

    @Test
    void replicasOfBothBuildsShareEveryRecord() throws IOException {
        Path releasedJar = Prerequisites.releasedBuild().resolve("quarkus-run.jar");
        plane = ControlPlane.shared();
        plane.installClusterApi(CAPI.version());
        installation = new Installation(plane);
        machines = new Machines(plane.api(), CAPI);
        Service released = launch(releasedJar);
        awaitLeader(released);
        JsonNode issued = secret();
        String authority = Json.text(issued.at("/data/ca.crt"));
        client = ReviewClient.trusting(
                new LoopbackCertificate(new String(Base64.getDecoder().decode(authority), StandardCharsets.UTF_8), ""),
                HttpClient.Version.HTTP_1_1);
        Service current = installation.launch(VARIABLES);
        installation.register(released.url(), "");
        Handover upgrade = leaveRecords(released, "upgrade");
        Key reserved = machines.cluster("reserved", "a", "b", "c");
        awaitKnown(released, reserved);
        assertThat(place(released, reserved)).isEqualTo("a");
        ReleasedRecords.save(plane);

        current.awaitReady();
        awaitKnown(current, reserved);
        // None of these Machines is ever stored, so only the ledger can tell a replica of the other's choices.
        assertThat(Stream.of(current, released).map(replica -> place(replica, reserved)))
                .containsExactly("b", "c");
        // The oldest Machine breaks these ties, and reservations of one second are in no fixed order.
        assertThat(Stream.of(current, released, current).map(replica -> place(replica, reserved)))
                .containsExactlyInAnyOrder("a", "b", "c");
        handOver(released, current, upgrade);

        released = launch(releasedJar);
        Handover rollback = leaveRecords(current, "rollback");
        handOver(current, released.awaitReady(), rollback);

        assertThat(secret()).as("the certificate's Secret").isEqualTo(issued);
        assertThat(plane.kubectl("get", "mutatingwebhookconfiguration", "zonewarden", "-o=jsonpath={..caBundle}")
                        .split(" "))
                .containsOnly(authority);
    }

    private Handover leaveRecords(Service leader, String prefix) {
        Key backedOff = machines.cluster(prefix + "-backed-off", "a", "b");
        JsonNode working = Capi.create(plane.api(), launched(backedOff, "a"));
        Capi.patchStatus(plane.api(), working, yaml("nodeRef: {name: node}"));
        JsonNode failed = Capi.create(plane.api(), launched(backedOff, "b"));
        Capi.patchStatus(plane.api(), failed, yaml("phase: Failed"));
        PoolObjects moving = unevenPool(prefix + "-moving", "1h");
        PoolObjects stopped = unevenPool(prefix + "-stopped", "0s");

        awaitBackOff(leader, backedOff);
        // Without its evidence, only the record can keep the back-off.
        plane.kubectl("delete", "machine", Key.of(failed).name());
        for (PoolObjects pool : List.of(moving, stopped)) {
            eventually(() -> assertThat(machines.spread(pool.key)).isEqualTo("3/0/0"));
            awaitState(leader, pool, "moving");
        }
        machines.create(Capi.in("a", stopped.worker(prefix + "-futile")));
        awaitState(leader, stopped, "stopped");
        return new Handover(backedOff, moving, stopped);
    }

    private void handOver(Service leader, Service follower, Handover left) {
        eventually(() -> assertThat(domainFor(
                        follower, Reviews.create(worker(left.backedOff())).dryRun()))
                .as("the follower avoids b, which is the emptier domain")
                .isEqualTo("a"));
        installation.register(follower.url(), "");

        leader.process().terminate();
        leader.process().awaitExit();
        awaitLeader(follower);

        awaitBackOff(follower, left.backedOff());
        awaitState(follower, left.stopped(), "stopped");
        awaitState(follower, left.moving(), "moving");
        assertThat(machines.create(left.moving().worker(left.moving().key.name() + "-new")))
                .isEqualTo("b");
        eventually(() -> assertThat(events(left.moving(), "Rebalanced")).hasSize(1));
        awaitState(follower, left.moving(), "waiting");
        assertThat(machines.spread(left.moving().key)).isEqualTo("3/1/0");
        assertThat(machines.spread(left.stopped().key)).isEqualTo("4/0/0");
    }

    private Service launch(Path jar) {
        return installation.launch(Service.commandOf(jar.toString()), VARIABLES);
    }

    private PoolObjects unevenPool(String name, String interval) {
        String policy = "{domains: [{name: c, maxMachines: 9}], rebalance: {enabled: true, minInterval: %s}}";
        return new PoolObjects(CAPI, name, policy.formatted(interval), "aaaa").create(plane.api());
    }

    private static ObjectNode worker(Key cluster) {
        return CAPI.worker(cluster, cluster.name() + "-", "md");
    }

    private static ObjectNode launched(Key cluster, String domain) {
        ObjectNode machine = Capi.in(domain, CAPI.worker(cluster, cluster.name() + "-" + domain, "md"));
        machine.withObject("/spec/bootstrap").put("dataSecretName", "data");
        return machine;
    }

    private String place(Service replica, Key cluster) {
        return domainFor(replica, Reviews.create(worker(cluster)));
    }

    /** The client trusts only the first CA, so an answer also shows that the replica serves its certificate. */
    private String domainFor(Service replica, Reviews review) {
        JsonNode answer = Json.parse(
                client.post(replica.url() + "/mutate/machines", review.json().toString())
                        .body());
        String patch =
                new String(Base64.getDecoder().decode(Json.text(answer.at("/response/patch"))), StandardCharsets.UTF_8);
        return Json.parse(patch.isEmpty() ? "[]" : patch)
                .valueStream()
                .filter(operation -> Json.text(operation, "path").equals("/spec/failureDomain"))
                .map(operation -> Json.text(operation, "value"))
                .findFirst()
                .orElse("");
    }

    private void awaitKnown(Service replica, Key cluster) {
        eventually(() -> assertThat(
                        domainFor(replica, Reviews.create(worker(cluster)).dryRun()))
                .isNotEmpty());
    }

    private static void awaitLeader(Service replica) {
        replica.awaitReady();
        eventually(() -> assertThat(replica.metric("zonewarden_leader")).isEqualTo(1));
    }

    private static void awaitBackOff(Service leader, Key cluster) {
        eventually(() -> assertThat(
                        leader.metric("zonewarden_domain_backoff_strikes", "cluster=" + cluster.name(), "domain=b"))
                .isEqualTo(1));
    }

    private static void awaitState(Service leader, PoolObjects pool, String state) {
        eventually(() -> assertThat(
                        leader.metric("zonewarden_rebalance_state", "cluster=" + pool.key.name(), "state=" + state))
                .as("%s is %s; the log:%n%s", pool.key, state, leader.log())
                .isEqualTo(1));
    }

    private List<JsonNode> events(PoolObjects pool, String reason) {
        String fields = "involvedObject.name=" + pool.key.name() + ",reason=" + reason;
        return plane.api().list(Resource.EVENTS, new Selection("default", "", fields, false), event -> event);
    }

    private JsonNode secret() {
        return plane.api().get(Resource.SECRETS.at(SECRET)).orElseThrow();
    }
}
