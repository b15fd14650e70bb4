package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.LoopbackCertificate;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.ProcessUsage;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * What the loss of a zone does to a replica that has just started: 100 Clusters get nine Machines each, 200 at a time,
 * through both Machine webhooks, over new RSA connections.
 *
 * @param starved whether the replica shares one core with three busy loops
 */
record FleetBurst(Bench bench, boolean starved) {
    /** The API server would use one HTTP/2 connection for a webhook on loopback, and does not for a Service. */
    static final Map<String, String> AS_TO_A_SERVICE = Map.of("DISABLE_HTTP2", "1");

    private static final int CLUSTERS = 100;
    private static final int MACHINES = 900;
    private static final String NONE = "No webhook";
    private static final List<String> ON_FIRST_CORE = List.of("taskset", "-c", "0");

    void run() throws IOException {
        LoopbackCertificate certificate = LoopbackCertificate.generateRsa();
        Path folder = certificate.writeTo(bench.plane.directory().resolve("rsa"));
        Machines machines = new Machines(bench.plane.api(), Capi.LATEST);
        List<Key> clusters = IntStream.range(0, CLUSTERS)
                .mapToObj(i -> machines.cluster("cluster-" + i, "a", "b", "c"))
                .toList();
        Samples samples = new Samples();
        burst(machines, clusters);
        for (int round = 0; round < (starved ? 1 : Bench.ROUNDS); round++) {
            clear();
            double planeCpu = bench.planeCpuSeconds();
            samples.add(MACHINES / burst(machines, clusters), NONE, "rate");
            samples.add(bench.planeCpuSeconds() - planeCpu, NONE, "plane");
            clear();
            Contender floor =
                    new Peers(bench, folder, ReviewClient.trusting(certificate, HttpClient.Version.HTTP_1_1)).floor();
            bench.installation.register(floor.url(), certificate.certificate());
            samples.add(MACHINES / burst(machines, clusters), Bench.FLOOR, "rate");
            ProcessHandle.of(floor.pid()).ifPresent(ProcessHandle::destroyForcibly);
            for (Map.Entry<String, List<String>> build : Bench.builds().entrySet()) {
                clear();
                List<String> command = starved ? Bench.concat(ON_FIRST_CORE, build.getValue()) : build.getValue();
                try (Service service = bench.installation
                        .launch(
                                command,
                                Map.of("ZONEWARDEN_CERT_DIR", folder.toString(), "ZONEWARDEN_WARM_UP_SECONDS", ""))
                        .awaitReady()) {
                    bench.installation.register(service.url(), certificate.certificate());
                    measure(build.getKey(), service, machines, clusters, samples);
                }
            }
        }
        report(samples);
    }

    private void measure(String build, Service service, Machines machines, List<Key> clusters, Samples samples) {
        ProcessUsage usage = ProcessUsage.of(service);
        List<Subprocess> loops = new ArrayList<>();
        while (starved && loops.size() < 3) {
            loops.add(bench.plane.own(new Subprocess(
                    Bench.concat(ON_FIRST_CORE, List.of("sh", "-c", "while :; do :; done")),
                    Map.of(),
                    bench.plane.directory().resolve("loops.log"))));
        }
        double cpu = usage.cpuSeconds();
        double planeCpu = bench.planeCpuSeconds();
        CompletableFuture<Double> seconds = CompletableFuture.supplyAsync(() -> burst(machines, clusters));
        double slowestProbe = slowestProbe(service, seconds);
        loops.forEach(Subprocess::close);
        samples.add(usage.cpuSeconds() - cpu, build, "cpu");
        samples.add(MACHINES / seconds.join(), build, "rate");
        samples.add(slowestProbe, build, "probe");
        samples.add(bench.planeCpuSeconds() - planeCpu, build, "plane");
        List<Machine> stored = machines.api().list(Capi.LATEST.resource("machines"), Selection.ALL, Machine::of);
        samples.add(
                stored.stream().filter(machine -> machine.domain().isEmpty()).count(), build, "lost");
        samples.add(
                clusters.stream()
                        .filter(cluster -> !Machines.spread(stored.stream()
                                        .filter(machine -> machine.cluster().equals(cluster))
                                        .toList())
                                .equals("3/3/3"))
                        .count(),
                build,
                "uneven");
        samples.add(service.metric("zonewarden_ledger_fallbacks_total"), build, "fallbacks");
    }

    /** Returns the seconds that it took. */
    private static double burst(Machines machines, List<Key> clusters) {
        long start = System.nanoTime();
        Machines.inParallel(MACHINES, 200, index -> {
            // With bootstrap data, so that late placement does not hide a Machine that got no domain.
            ObjectNode machine = StoredMachines.newWorker(clusters.get(index % CLUSTERS));
            machine.withObject("/spec/bootstrap").put("dataSecretName", "data");
            Capi.create(machines.api().within(Duration.ofMinutes(1)), machine);
        });
        return (System.nanoTime() - start) / 1e9;
    }

    /** In seconds, of those made until the burst has ended. */
    private static double slowestProbe(Service service, CompletableFuture<?> burst) {
        long slowest = 0;
        while (!burst.isDone()) {
            long start = System.nanoTime();
            service.probe("/readyz");
            slowest = Math.max(slowest, System.nanoTime() - start);
            Threads.sleep(100);
        }
        return slowest / 1e9;
    }

    /** Removes the webhooks, the Machines and the ledgers. The Lease stays, so the next replica starts as a follower. */
    private void clear() {
        bench.plane.kubectl("delete", "mutatingwebhookconfigurations,validatingwebhookconfigurations", "--all");
        bench.plane.kubectl("delete", "--raw", "/apis/cluster.x-k8s.io/v1beta2/namespaces/default/machines");
        bench.plane.kubectl("delete", "--raw", "/api/v1/namespaces/zonewarden-system/configmaps");
    }

    private static void report(Samples samples) {
        Samples.header(
                "Webhook",
                "Machines/s",
                "Against the floor",
                "No domain",
                "Uneven Clusters",
                "Fallbacks",
                "Slowest /readyz s",
                "CPU s",
                "Control plane's CPU s");
        Samples.row(NONE, samples.spread(0, NONE, "rate"), "", "", "", "", "", "", samples.spread(1, NONE, "plane"));
        Samples.row(Bench.FLOOR, samples.spread(0, Bench.FLOOR, "rate"), "1.00", "", "", "", "", "", "");
        for (String build : Bench.builds().keySet()) {
            Samples.row(
                    build,
                    samples.spread(0, build, "rate"),
                    number(2, samples.median(build, "rate") / samples.median(Bench.FLOOR, "rate")),
                    samples.spread(0, build, "lost"),
                    samples.spread(0, build, "uneven"),
                    samples.spread(0, build, "fallbacks"),
                    samples.spread(2, build, "probe"),
                    samples.spread(1, build, "cpu"),
                    samples.spread(1, build, "plane"));
        }
    }
}
