package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Service;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Fifteen minutes in which Clusters and their Machines come and go, twenty Clusters at any time. */
record Soak(Bench bench) {
    private static final int MINUTES = 15;
    private static final int CLUSTERS = 20;

    void run() {
        Contender contender = bench.ours(Bench.JVM);
        Service service = bench.service(contender);
        bench.installation.register(service.url(), bench.plane.certificate().certificate());
        Machines machines = new Machines(bench.plane.api(), Capi.LATEST);
        Deque<JsonNode> clusters = new ArrayDeque<>();
        Samples.header("Minute", "Clusters so far", "Live heap MB", "Threads", "Metric series");
        long start = System.nanoTime();
        int created = 0;
        for (int minute = 3; minute <= MINUTES; minute += 3) {
            while (Duration.ofNanos(System.nanoTime() - start).toMinutes() < minute) {
                Key key = StoredMachines.cluster(created++);
                clusters.add(Capi.create(machines.api(), Capi.LATEST.cluster(key, "a", "b", "c")));
                machines.burst(key, 9, 3);
                assertThat(machines.spread(key)).isEqualTo("3/3/3");
                if (clusters.size() > CLUSTERS) {
                    delete(machines, clusters.remove());
                }
                Threads.sleep(1_000);
            }
            Samples.row(
                    String.valueOf(minute),
                    String.valueOf(created),
                    number(1, contender.usage().liveHeapBytes() / 1e6),
                    String.valueOf(contender.usage().threads()),
                    String.valueOf(service.metrics()
                            .lines()
                            .filter(line -> !line.startsWith("#"))
                            .count()));
        }
    }

    private static void delete(Machines machines, JsonNode cluster) {
        machines.of(Key.of(cluster)).forEach(machines::delete);
        machines.api().delete(Capi.resourceOf(cluster).at(Key.of(cluster)), Json.text(cluster.at("/metadata/uid")), "");
    }
}
