package io.zonewarden.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.ApiServer;
import io.zonewarden.testing.LoopbackCertificate;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A management cluster with Cluster API's real controllers, as {@code ../shared/capi-rig} runs it. */
final class Rig implements AutoCloseable {
    private static final Path SCRIPT = Path.of("../shared/capi-rig/rig.py");

    private final Subprocess process;
    private final ApiServer server;
    private final KubernetesClient client;
    private final Zonewarden zonewarden;

    Rig() throws IOException {
        Path directory = ApiServer.newDirectory("rig");
        Path home = directory.resolve("home");
        process = new Subprocess(
                command("up", home.toString()),
                // The Go programs trade memory for CPU.
                Map.of(
                        "GOGC",
                        "400",
                        "KUBEBUILDER_ASSETS",
                        strictPrograms(directory.resolve("bin")).toString()),
                directory.resolve("rig.log"));
        Scenario.await(() -> {
            process.requireAlive();
            assertThat(process.log()).contains("ready:");
        });
        JsonNode kubeconfig = Json.parse(Files.readString(home.resolve("kubeconfig")));
        server = new ApiServer(
                home,
                Json.text(kubeconfig.at("/clusters/0/cluster/server")),
                new LoopbackCertificate(
                        Files.readString(home.resolve("tls.crt")), Files.readString(home.resolve("tls.key"))),
                Json.text(kubeconfig.at("/users/0/user/token")));
        client = server.clientAs(server.adminToken());
        zonewarden = new Zonewarden(server);
    }

    /** Skips the test if the rig or its managers are absent, and fails it outside a network namespace. */
    static void requirePrerequisites() throws IOException {
        for (String variable : List.of("CAPI_BIN", "CAPI_SOURCE")) {
            if (System.getenv().getOrDefault(variable, "").isEmpty()) {
                throw Prerequisites.skipped(variable + " is not set; see docs/contributing.md");
            }
        }
        if (!Files.exists(SCRIPT)) {
            throw Prerequisites.skipped(SCRIPT + " is absent");
        }
        assertThat(NetworkInterface.networkInterfaces())
                .withFailMessage("the provider would listen on this machine's network; run scenarios with -Pscenarios")
                .allMatch(candidate -> candidate.getName().equals("lo"));
    }

    /** The path of a program in CAPI_BIN that only some scenarios need. They are skipped without it. */
    static String optionalManager(String name) {
        Path program = Path.of(System.getenv("CAPI_BIN"), name);
        if (!Files.exists(program)) {
            throw Prerequisites.skipped(program + " is absent; see docs/contributing.md");
        }
        return program.toString();
    }

    static List<String> command(String... arguments) {
        List<String> command = new ArrayList<>(List.of(Prerequisites.program("python3"), SCRIPT.toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    /** Starts a Cluster whose workload cluster runs pods. */
    static List<String> liveCommand(String script, String... arguments) {
        List<String> command = command(arguments);
        command.set(1, SCRIPT.resolveSibling(script).toString());
        return command;
    }

    ApiServer server() {
        return server;
    }

    KubernetesClient client() {
        return client;
    }

    Zonewarden zonewarden() {
        return zonewarden;
    }

    @Override
    public void close() throws Exception {
        server.close();
        process.terminate();
        process.awaitExit();
        Subprocess.run(List.of("rm", "-r", server.directory().resolve("etcd").toString()), Map.of(), "");
    }

    /** The rig's programs, with an API server that checks who may write owner references, as OpenShift's does. */
    private static Path strictPrograms(Path bin) throws IOException {
        Files.createDirectories(bin);
        for (String program : List.of("etcd", "kube-scheduler", "kubectl")) {
            Files.createSymbolicLink(bin.resolve(program), Path.of(Prerequisites.program(program)));
        }
        wrap(bin, "kube-apiserver", """
                # Without priority and fairness, and its cost estimates, the API server needs less CPU.
                exec "$0.real" --enable-admission-plugins=OwnerReferencesPermissionEnforcement \\
                  --enable-priority-and-fairness=false --feature-gates=SizeBasedListCostEstimate=false "$@"
                """);
        wrap(bin, "kube-controller-manager", """
                # It would give up after ten seconds, and a busy machine's API server may need longer.
                for flag; do case $flag in --kubeconfig=*) config=$flag ;; esac; done
                until "${0%/*}/kubectl" "$config" get --raw /healthz; do sleep 1; done
                exec "$0.real" "$@"
                """);
        return bin;
    }

    private static void wrap(Path bin, String program, String script) throws IOException {
        Files.createSymbolicLink(bin.resolve(program + ".real"), Path.of(Prerequisites.program(program)));
        Path wrapper = Files.writeString(bin.resolve(program), "#!/bin/sh\n" + script);
        Files.setPosixFilePermissions(wrapper, PosixFilePermissions.fromString("rwx------"));
    }
}
