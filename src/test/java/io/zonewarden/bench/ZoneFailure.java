package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.testing.Etcd;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.ProcessUsage;
import io.zonewarden.testing.Service;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/**
 * Zone b fails under Clusters of 20 workers whose policies say Replace. Cluster API's controllers are not run, so nothing
 * is replaced: this measures how soon the leader has detached the dead, and what it writes.
 */
record ZoneFailure(Bench bench) {
    private static final int CLUSTERS = Integer.parseInt(System.getenv().getOrDefault("CLUSTERS", "1000"));

    /** Like the default, it is longer than it takes to report the outage and back off. */
    private static final Duration AFTER = Duration.ofMinutes(1);

    private static final String TO_MACHINES = "resource=\"machines\"";
    private static final Pattern WRITE =
            Pattern.compile("apiserver_request_total\\{.*verb=\"(POST|PUT|PATCH|APPLY|DELETE)\".*");

    void run() {
        Etcd etcd = new Etcd(bench.plane.etcdUrl());
        Queue<List<ObjectNode>> doomed = new ConcurrentLinkedQueue<>();
        StoredFleet.create(
                bench,
                CLUSTERS,
                AFTER,
                (cluster, workers) -> doomed.add(workers.stream()
                        .filter(worker ->
                                Json.text(worker.at("/spec/failureDomain")).equals("b"))
                        .toList()));

        // A zone's failure cannot be undone here, so there is one round, of the build that is shipped if it is at hand.
        String build = Bench.builds().containsKey(Bench.NATIVE) ? Bench.NATIVE : Bench.JVM;
        Service service = bench.installation
                .launch(Bench.builds().get(build), Map.of("ZONEWARDEN_RESYNC_PERIOD", "20s"))
                .awaitReady();
        bench.installation.register(service.url(), bench.plane.certificate().certificate());
        long quietWrites = quietWrites(service);

        // The Nodes are dated ahead, so that all fall due at one moment, after the last has been marked.
        Instant failed = Instant.now().plusMillis(CLUSTERS * 20L).truncatedTo(ChronoUnit.SECONDS);
        Machines.inParallel(doomed.size(), 4, index -> {
            // One at a time: a watch that resumes within a transaction would miss the rest of it.
            for (ObjectNode worker : doomed.remove()) {
                etcd.put(List.of(worker.<ObjectNode>set("status", StoredFleet.status(worker, "Unknown", failed))));
            }
        });
        Instant due = failed.plus(AFTER);
        assertThat(Instant.now())
                .as("the last Node marked, on a machine quick enough")
                .isBefore(due);
        Threads.sleep(Duration.between(Instant.now(), due).toMillis() - 1_000);
        report(build, quietWrites, due, service);
    }

    private void report(String build, long quietWrites, Instant due, Service service) {
        int dead = CLUSTERS * ((StoredFleet.WORKERS + 1) / 3);
        ProcessUsage leader = ProcessUsage.of(service);
        double cpu = leader.cpuSeconds();
        double planeCpu = bench.planeCpuSeconds();
        long first = writes("");
        long firstToMachines = writes(TO_MACHINES);
        double peakRate = 0;
        long detached = 0;
        Instant last = Instant.now();
        long lastWrites = first;
        while (detached < dead && last.isBefore(due.plus(Duration.ofMinutes(5)))) {
            Threads.sleep(2_000);
            List<String> counters = writeCounters();
            Instant now = Instant.now();
            peakRate = Math.max(
                    peakRate,
                    (sum(counters, "") - lastWrites)
                            * 1e3
                            / Duration.between(last, now).toMillis());
            last = now;
            lastWrites = sum(counters, "");
            // Listing costs the API server much, so it waits until there have been enough writes.
            detached = sum(counters, TO_MACHINES) - firstToMachines < dead ? 0 : detached();
        }
        double seconds = Duration.between(due, last).toMillis() / 1e3;
        Samples.header(
                "Leader",
                "Detached",
                "Last after being due, s",
                "Writes",
                "Most writes/s",
                "CPU s",
                "Control plane's CPU s",
                "Peak RSS MB",
                "Writes in a quiet resync");
        Samples.row(
                build,
                number(0, detached()) + " of " + number(0, dead),
                number(0, seconds),
                number(0, lastWrites - first),
                number(0, peakRate),
                number(0, leader.cpuSeconds() - cpu),
                number(0, bench.planeCpuSeconds() - planeCpu),
                number(0, leader.megabytes("VmHWM")),
                number(0, quietWrites));
    }

    /** Waits until every Cluster has its condition and status, and then counts the writes of a full reconciliation. */
    private long quietWrites(Service service) {
        awaitResync(service);
        Awaitility.await()
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> service.metric("zonewarden_workqueue_depth") == 0);
        awaitResync(service);
        long before = writes("");
        awaitResync(service);
        return writes("") - before;
    }

    private static void awaitResync(Service service) {
        Supplier<Double> done = () ->
                service.metric("zonewarden_reconciliations_total", "reconciler=sufficient-nodes", "result=unchanged");
        double target = done.get() + CLUSTERS;
        Awaitility.await()
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofSeconds(2))
                .until(() -> done.get() >= target);
    }

    private long writes(String label) {
        return sum(writeCounters(), label);
    }

    /** Of all the writes that the API server has taken, but for Leases. */
    private List<String> writeCounters() {
        return bench.plane
                .kubectl("get", "--raw", "/metrics")
                .lines()
                .filter(line -> WRITE.matcher(line).matches() && !line.contains("\"leases\""))
                .toList();
    }

    private static long sum(List<String> counters, String label) {
        return counters.stream()
                .filter(line -> line.contains(label))
                .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    /** From the API server's cache, since etcd would decode every Machine. */
    private long detached() {
        String list = "/apis/cluster.x-k8s.io/v1beta2/machines?resourceVersion=0&labelSelector=zonewarden.io/detached";
        return Json.parse(bench.plane.kubectl("get", "--raw", list))
                .path("items")
                .size();
    }
}
