package io.zonewarden.cli;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** A real API server and service. No kubelet runs, so the tests write the Deployment's status. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DoctorFixture {
    static final Capi CAPI = Capi.LATEST;
    static final String MUTATING = "mutatingwebhookconfiguration/zonewarden";
    static final String IN_OURS = " -n " + Installation.NAMESPACE;
    static final Key DEPLOYMENT = new Key(Installation.NAMESPACE, "zonewarden");
    static final Map<String, String> SELF_ISSUED =
            Map.of("ZONEWARDEN_CERT_DIR", "", "ZONEWARDEN_CERT_HOSTS", "127.0.0.1");

    @AutoClose
    ControlPlane plane;

    Installation installation;
    Service service;
    Machines machines;

    @BeforeAll
    void startControlPlane() throws IOException {
        plane = ControlPlane.shared();
        machines = new Machines(plane.api(), CAPI);
    }

    void markReplicasReady() {
        plane.api()
                .mergePatch(
                        Resource.DEPLOYMENTS.at(DEPLOYMENT, "status"),
                        yaml("status: {replicas: 2, updatedReplicas: 2, readyReplicas: 2}"));
    }

    void setOnMachineWebhook(String field, String json) {
        int index = List.of(kubectl("get " + MUTATING + " -o jsonpath={.webhooks[*].name}")
                        .split(" "))
                .indexOf("place.machines.zonewarden.io");
        String patch = "[{\"op\":\"add\",\"path\":\"/webhooks/%d/%s\",\"value\":%s}]".formatted(index, field, json);
        plane.kubectl("patch", MUTATING, "--type=json", "-p", patch);
    }

    double broken(String... labels) {
        return service.metric("zonewarden_registration_broken", labels);
    }

    /** The detail and remedy of each fault. Every check must have been made, and the exit code must agree. */
    Map<String, String> faults(String... options) {
        Subprocess.Result result = run(Stream.concat(Stream.of("doctor", "-o", "json"), Stream.of(options))
                .toArray(String[]::new));
        JsonNode report = Json.parse(result.out());
        Map<String, String> faults = new HashMap<>();
        for (JsonNode check : report.path("checks")) {
            assertThat(Json.text(check, "status")).as("%s", check).isNotEqualTo("unknown");
            if (Json.text(check, "status").equals("fault")) {
                assertThat(Json.text(check, "remedy")).isNotEmpty();
                faults.put(Json.text(check, "name"), Json.text(check, "detail") + " " + Json.text(check, "remedy"));
            }
        }
        assertThat(result.exitCode()).as(result.err()).isEqualTo(faults.isEmpty() ? 0 : 1);
        assertThat(report.path("healthy").booleanValue()).isEqualTo(faults.isEmpty());
        return faults;
    }

    Map<String, String> statuses() {
        return Json.parse(run("doctor", "-o", "json").out())
                .path("checks")
                .valueStream()
                .collect(Collectors.toMap(check -> Json.text(check, "name"), check -> Json.text(check, "status")));
    }

    Subprocess.Result run(String... arguments) {
        return InProcess.run(Stream.concat(
                        Stream.of(arguments),
                        Stream.of("--kubeconfig", plane.kubeconfig().toString()))
                .toArray(String[]::new));
    }

    String kubectl(String arguments) {
        return plane.kubectl(arguments.split(" "));
    }
}
