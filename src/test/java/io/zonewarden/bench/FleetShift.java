package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;

import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;

/** One {@code shift --fleet} over 200 Clusters. Their workload clusters are stand-ins, of which a tenth hang. */
record FleetShift(Bench bench) {
    private static final int CLUSTERS = 200;

    void run() {
        StandInServers servers = new StandInServers(bench);
        StoredFleet.create(
                bench,
                CLUSTERS,
                Duration.ofMinutes(2),
                (cluster, workers) -> servers.add(
                        cluster, workers, cluster.name().endsWith("0") ? Duration.ofHours(1) : Duration.ofMillis(20)));
        String build = Bench.fastest();
        Service service = bench.launch(build).awaitReady();
        bench.installation.register(service.url(), bench.plane.certificate().certificate());
        Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .until(() -> service.metric(
                                        "zonewarden_reconciliations_total",
                                        "reconciler=sufficient-nodes",
                                        "result=unchanged")
                                >= CLUSTERS
                        && service.metric("zonewarden_workqueue_depth") == 0);
        int expected = CLUSTERS * 9 / 10 * ((StoredFleet.WORKERS + 1) / 3);

        Instant began = Instant.now();
        Subprocess.run(
                        Bench.concat(Bench.builds().get(build), List.of("shift", "--fleet", "b", "--no-wait")),
                        Map.of("KUBECONFIG", bench.plane.kubeconfig().toString()),
                        "")
                .orThrow();
        Instant asked = Instant.now();
        Awaitility.await()
                .atMost(Duration.ofMinutes(3))
                .until(() -> servers.cordoned().size() == expected);

        Samples.header("Leader", "Nodes cordoned", "The command, s", "The last Node, s after the command began");
        Samples.row(
                build, number(0, expected), seconds(began, asked), seconds(began, Collections.max(servers.cordoned())));
        servers.close();
    }

    private static String seconds(Instant from, Instant to) {
        return number(1, Duration.between(from, to).toMillis() / 1e3);
    }
}
