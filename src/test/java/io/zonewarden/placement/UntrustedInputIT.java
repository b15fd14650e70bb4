package io.zonewarden.placement;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import java.io.IOException;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a tenant can send or write, against a default install. */
class UntrustedInputIT {
    private static final Capi CAPI = Capi.LATEST;
    private static final String CONTROLLER = "system:serviceaccount:capi-system:capi-manager";
    private static final String USER = "tenant";

    @AutoClose
    private static ControlPlane plane;

    private static Service service;
    private static ReviewClient stranger;
    private static Machines machines;

    @BeforeAll
    static void start() throws IOException {
        plane = ControlPlane.shared();
        plane.installClusterApi(CAPI.version());
        plane.store(List.of(SmallCrds.crd(SmallCrds.INFRASTRUCTURE, "v1beta2", "AWSMachine")));
        service = new Installation(plane).serve(Map.of());
        stranger = ReviewClient.trusting(plane.certificate(), HttpClient.Version.HTTP_1_1);
        machines = new Machines(plane.api(), CAPI);
    }

    @Test
    void forgedReviewsLeaveAScaleUpEvenAndUndenied() {
        String caps = "{domains: [{name: a, maxMachines: 3}, {name: b, maxMachines: 3}, {name: c, maxMachines: 3}]}";
        PoolObjects pool = new PoolObjects(CAPI, "growing", caps, "").create(plane.api());
        eventually(() -> assertThat(forge(pool, "first", "a", USER)).contains("patch"));
        Machines.inParallel(
                60,
                6,
                index ->
                        forge(pool, "forged-" + index, index % 2 == 0 ? "a" : "b", index % 3 == 0 ? CONTROLLER : USER));
        assertThat(forge(pool, "last", "a", USER))
                .as("they have filled the cap, for each other")
                .contains("at its cap of 3");

        Machines.inParallel(9, 3, index -> {
            String name = "growing-" + index;
            forge(pool, name, "a", CONTROLLER);
            Capi.create(
                    plane.api(),
                    yaml(
                            "{apiVersion: %s/v1beta2, kind: AWSMachine, metadata: {namespace: default, name: %s}}",
                            SmallCrds.INFRASTRUCTURE, name));
            machines.create(worker(pool, name, name));
        });

        assertThat(machines.spread(pool.key)).isEqualTo("3/3/3");
    }

    @Test
    void forgedReviewsLeaveAScaleDownWithTheSameVictims() {
        PoolObjects pool = new PoolObjects(CAPI, "shrinking", "{scaleDown: Balanced}", "aaabbc");
        PoolObjects.annotate(pool.set, "machinedeployment.clusters.x-k8s.io/revision", "1");
        pool.create(plane.api());
        Runnable flood = () -> Machines.inParallel(12, 4, index -> {
            ObjectNode before = pool.set.deepCopy();
            if (index % 2 == 0) {
                before.withObject("/metadata").put("uid", "guessed");
            }
            ObjectNode after = before.deepCopy();
            after.withObject("/spec").put("replicas", index / 2);
            assertThat(send(
                            "/validate/machinesets",
                            Reviews.update(before, after).by(CONTROLLER)))
                    .contains("\"allowed\":true");
        });
        flood.run();
        assertThat(marked(pool)).isEmpty();

        JsonNode five = yaml("spec: {replicas: 5}");
        plane.api().mergePatch(CAPI.resource("machinedeployments").at(pool.key), five);
        flood.run();
        plane.api().mergePatch(CAPI.resource("machinesets").at(pool.key), five);
        flood.run();

        assertThat(marked(pool)).containsExactly("shrinking-a0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Assign", "Audit"})
    void aForgedMarkDeletesNoControlPlaneMachine(String mode) {
        String name = "marked-" + mode.toLowerCase(Locale.ROOT);
        Key cluster = new PoolObjects(CAPI, name, "{mode: " + mode + "}", "a").create(plane.api()).key;
        ObjectNode member = Capi.in("a", CAPI.controlPlane(cluster, name + "-cp", "v1.34.0"));
        member.withObject("/metadata/labels").put(Marks.DETACHED, "true");
        PoolObjects.annotate(
                member,
                Marks.DETACHED,
                yaml("{reason: FailedLaunch, since: '2020-01-01T00:00:00Z', machineSet: x}")
                        .toString());

        machines.create(member);

        eventually(() -> assertThat(plane.kubectl("get", "events", "--field-selector=reason=MarkIgnored"))
                .contains(name + "-cp"));
        assertThat(machines.of(cluster)).hasSize(2).noneMatch(Machine::deleting);
    }

    private static String forge(PoolObjects pool, String name, String domain, String sender) {
        ObjectNode machine = PoolObjects.annotate(worker(pool, name, "unknown"), Marks.DOMAINS, domain);
        return send("/mutate/machines", Reviews.create(machine).by(sender));
    }

    private static String send(String path, Reviews review) {
        return stranger.post(service.url() + path, review.json().toString()).body();
    }

    private static ObjectNode worker(PoolObjects pool, String name, String infrastructure) {
        ObjectNode machine = pool.worker(name);
        machine.withObject("/spec").set("infrastructureRef", CAPI.infrastructureRef("AWSMachine", infrastructure));
        return machine;
    }

    private static List<String> marked(PoolObjects pool) {
        return machines.of(pool.key).stream()
                .filter(Machine::markedForDeletion)
                .map(machine -> machine.key().name())
                .toList();
    }
}
