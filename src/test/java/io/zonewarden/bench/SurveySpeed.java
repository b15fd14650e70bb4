package io.zonewarden.bench;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Etcd;
import io.zonewarden.testing.Prerequisites;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** How long {@code survey} takes over 1,000 Clusters with 20,000 Machines, live and from kubectl's dumps. */
record SurveySpeed(Bench bench) {
    private static final int CLUSTERS = 1_000;
    private static final int MACHINES_EACH = 20;
    private static final String FINE = "0 of 1000 Clusters at risk from the loss of one domain.";
    private static final List<String> CONDITIONS = List.of(
            "Available",
            "Ready",
            "UpToDate",
            "BootstrapConfigReady",
            "InfrastructureReady",
            "NodeHealthy",
            "NodeReady",
            "HealthCheckSucceeded",
            "Paused",
            "Deleting");

    void run() throws IOException, InterruptedException {
        fill();
        Samples.header("Source", "Wall s", "CPU s");
        measure("Live", "-A", FINE);
        for (String format : List.of("json", "yaml")) {
            Path dump = bench.plane.directory().resolve("dump." + format);
            shell(Prerequisites.program("kubectl") + " get clusters,machines -A -o " + format + " > " + dump);
            measure(dump.getFileName() + ", " + Files.size(dump) / 1_000_000 + " MB", "-f " + dump, FINE);
        }
    }

    /** Ninety-five workload clusters take 100 ms for each of their six answers, and five take 500 ms. */
    void runWithWorkloads() throws IOException, InterruptedException {
        try (StandInServers servers = new StandInServers(bench)) {
            StoredFleet.create(
                    bench,
                    100,
                    Duration.ofMinutes(2),
                    (cluster, workers) -> servers.add(
                            cluster, workers, Duration.ofMillis(cluster.name().matches(".*[13579]0") ? 500 : 100)));
            String fine = "0 of 100 Clusters at risk from the loss of one domain.";
            Samples.header("Source", "Wall s", "CPU s");
            measure("100 Clusters", "-A", fine);
            measure("With their workloads", "-A --workloads", fine);
        }
    }

    /** @param expected a line of its output */
    void measure(String source, String arguments, String expected) throws IOException, InterruptedException {
        measure(source + ", JVM", "./zonewarden", arguments, expected);
        if (Bench.path("NATIVE").isPresent()) {
            measure(source + ", native", "$NATIVE", arguments, expected);
        }
    }

    private void measure(String source, String program, String arguments, String expected)
            throws IOException, InterruptedException {
        Samples samples = new Samples();
        for (int round = 0; round < Bench.ROUNDS; round++) {
            List<String> lines = shell("TIMEFORMAT='%R %U %S'; time " + program + " survey " + arguments);
            assertThat(lines).contains(expected);
            String[] seconds = lines.get(lines.size() - 1).split(" ");
            samples.add(Double.parseDouble(seconds[0]), "wall");
            samples.add(Double.parseDouble(seconds[1]) + Double.parseDouble(seconds[2]), "cpu");
        }
        Samples.row(source, samples.spread(1, "wall"), samples.spread(1, "cpu"));
    }

    /** One Machine goes through the API server, and its copies straight into etcd. */
    private void fill() {
        KubeApi api = bench.plane.api();
        StoredMachines.create(api, 0, CLUSTERS, 0);
        ObjectNode worker = StoredMachines.runningWorker(new Key("default", "sample"), "a");
        worker.withObject("/metadata/annotations").remove("example.com/stands-in-for-status");
        JsonNode sample = Capi.create(api, worker.set("status", status()));
        Etcd etcd = new Etcd(bench.plane.etcdUrl());
        for (int cluster = 0; cluster < CLUSTERS; cluster++) {
            String name = StoredMachines.cluster(cluster).name();
            etcd.put(IntStream.range(0, MACHINES_EACH)
                    .mapToObj(i -> copy(sample, name, i))
                    .toList());
        }
        assertThat(api.list(Capi.LATEST.resource("machines"), Selection.ALL.onlyMetadata(), Key::of))
                .hasSize(CLUSTERS * MACHINES_EACH + 1);
    }

    private static JsonNode copy(JsonNode sample, String cluster, int index) {
        ObjectNode machine = (ObjectNode) Json.parse(sample.toString().replace("sample", cluster));
        ObjectNode metadata = machine.withObject("/metadata").without("resourceVersion");
        metadata.put("name", cluster + "-" + index).put("uid", UUID.randomUUID().toString());
        if (index < 3) {
            metadata.withObjectProperty("labels").put("cluster.x-k8s.io/control-plane", "");
        }
        return Capi.in(List.of("a", "b", "c").get(index % 3), machine);
    }

    /** A status is many small values, which cost a parser far more than one long one. */
    private static ObjectNode status() {
        ObjectNode status = yaml("""
                phase: Running
                observedGeneration: 3
                lastUpdated: "2026-01-01T00:00:00Z"
                initialization: {bootstrapDataSecretCreated: true, infrastructureProvisioned: true}
                nodeRef: {name: ip-10-0-1-23.eu-west-1.compute.internal}
                addresses:
                  - {type: InternalDNS, address: ip-10-0-1-23.eu-west-1.compute.internal}
                  - {type: InternalIP, address: 10.0.1.23}
                nodeInfo:
                  {architecture: amd64, bootID: 5b1f0c1e-7c0a-4a57-9d55-0d4c8f5f2a11, containerRuntimeVersion: "containerd://2.1.4",
                   kernelVersion: 6.8.0-1030-aws, kubeProxyVersion: "", kubeletVersion: v1.34.1, operatingSystem: linux,
                   machineID: ec2a1f0c1e7c0a4a579d550d4c8f5f2a, osImage: Ubuntu 24.04.2 LTS, systemUUID: ec2a1f0c-1e7c-0a4a-579d-550d4c8f5f2a}
                """);
        for (String type : CONDITIONS) {
            ObjectNode condition = yaml("{type: %s, status: 'True', lastTransitionTime: '2026-01-01T00:00:00Z'}", type);
            if (CONDITIONS.indexOf(type) < 5) {
                status.withArray("/deprecated/v1beta1/conditions").add(condition.deepCopy());
            }
            status.withArrayProperty("conditions")
                    .add(condition.put("reason", type).put("message", "").put("observedGeneration", 3));
        }
        return status;
    }

    private List<String> shell(String command) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("bash", "-c", command).redirectErrorStream(true);
        builder.environment().put("KUBECONFIG", bench.plane.kubeconfig().toString());
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isLessThan(2);
        return output.lines().toList();
    }
}
