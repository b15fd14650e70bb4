package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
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
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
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

    /** It is over when nothing but Leases has been written for this long. */
    private static final Duration QUIET = Duration.ofSeconds(8);

    /** The longest wait for any one step. */
    private static final Duration PATIENCE = Duration.ofMinutes(5 + CLUSTERS / 200);

    private static final int LEASE_WRITES = 12;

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

        // A zone's failure cannot be undone here, so there is one round.
        String build = Bench.fastest();
        Service service =
                bench.installation.launch(Bench.builds().get(build), Map.of()).awaitReady();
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
        long before = writes();
        NavigableMap<Long, Instant> revisions = revisionsUntilQuiet(dead, due.plus(PATIENCE));
        double cpuUsed = leader.cpuSeconds() - cpu;
        double planeCpuUsed = bench.planeCpuSeconds() - planeCpu;
        List<JsonNode> detached =
                list("cluster.x-k8s.io/v1beta2/machines?labelSelector=zonewarden.io/detached&resourceVersion=0");
        List<JsonNode> outages = list("zonewarden.io/v1alpha1/outages?resourceVersion=0");
        assertThat(outages)
                .hasSize(CLUSTERS)
                .allSatisfy(outage -> assertThat(outage.at("/status/originals").findValuesAsText("state"))
                        .containsOnly("Detached"));
        Samples.header(
                "Leader",
                "Detached",
                "The last, s after being due",
                "The last Outage says so, s",
                "Writes",
                "CPU s",
                "Control plane's CPU s",
                "Peak RSS MB",
                "Writes in a quiet resync");
        Samples.row(
                build,
                number(0, detached.size()) + " of " + number(0, dead),
                number(
                        0,
                        Duration.between(due, lastWritten(detached, revisions)).toMillis() / 1e3),
                number(0, Duration.between(due, lastWritten(outages, revisions)).toMillis() / 1e3),
                number(0, writes() - before),
                number(0, cpuUsed),
                number(0, planeCpuUsed),
                number(0, leader.megabytes("VmHWM")),
                number(0, quietWrites));
    }

    /** When etcd had reached each revision. To ask the API server instead would take a share of what is measured. */
    private NavigableMap<Long, Instant> revisionsUntilQuiet(int leastWrites, Instant deadline) {
        Etcd etcd = new Etcd(bench.plane.etcdUrl());
        NavigableMap<Long, Instant> revisions = new TreeMap<>();
        do {
            Threads.sleep(250);
            revisions.putIfAbsent(etcd.revision(), Instant.now());
        } while (Instant.now().isBefore(deadline)
                && (revisions.lastKey() - revisions.firstKey() < leastWrites
                        || revisions
                                .ceilingEntry(revisions.lastKey() - LEASE_WRITES)
                                .getValue()
                                .plus(QUIET)
                                .isAfter(Instant.now())));
        return revisions;
    }

    private static Instant lastWritten(List<JsonNode> objects, NavigableMap<Long, Instant> revisions) {
        long revision = objects.stream()
                .mapToLong(object -> object.at("/metadata/resourceVersion").asLong())
                .max()
                .orElseThrow();
        assertThat(revision).as("the last write, before the wait ended").isLessThanOrEqualTo(revisions.lastKey());
        return revisions.ceilingEntry(revision).getValue();
    }

    /** Waits until every Cluster has its condition and status, and then counts the writes of a full reconciliation. */
    private long quietWrites(Service service) {
        awaitResync(service);
        Awaitility.await()
                .atMost(PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> service.metric("zonewarden_workqueue_depth") == 0);
        awaitResync(service);
        long before = writes();
        awaitResync(service);
        return writes() - before;
    }

    private static void awaitResync(Service service) {
        Supplier<Double> done = () ->
                service.metric("zonewarden_reconciliations_total", "reconciler=sufficient-nodes", "result=unchanged");
        double target = done.get() + CLUSTERS;
        Awaitility.await().atMost(PATIENCE).pollInterval(Duration.ofSeconds(2)).until(() -> done.get() >= target);
    }

    /** All the writes that the API server has taken, but for Leases. */
    private long writes() {
        return bench.plane
                .kubectl("get", "--raw", "/metrics")
                .lines()
                .filter(line -> WRITE.matcher(line).matches() && !line.contains("\"leases\""))
                .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    private List<JsonNode> list(String path) {
        return Json.parse(bench.plane.kubectl("get", "--raw", "/apis/" + path))
                .path("items")
                .valueStream()
                .toList();
    }
}
