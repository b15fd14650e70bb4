package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;
import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Reviews;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What the number of Machines does to memory, and to the latency of one placement. */
record FleetSize(Bench bench) {
    private static final int REVIEWS = 200;
    private static final Key MEASURED = StoredMachines.cluster(0);

    private record Fleet(Bench bench, Contender service) {}

    void run() throws Exception {
        String build = Bench.fastest();
        Samples.header(build + ", memory", "Anonymous MB", "Resident MB");
        double emptyHeap = liveHeap();
        idle(build, "Idle, no Machines");
        StoredMachines.create(bench.plane.api(), 0, 100, 100);
        underLoad(build);
        StoredMachines.create(bench.plane.api(), 100, 500, 100);
        idle(build, "After the first list of 50,000 Machines");
        JsonNode stored = Capi.create(bench.plane.api(), StoredMachines.runningWorker(StoredMachines.cluster(1), "a"));
        System.out.println("\nLive JVM heap per Machine: " + number(0, (liveHeap() - emptyHeap) / 50_000)
                + " bytes, of objects of " + Json.bytes(stored).length);
        try (Bench small = new Bench(Map.of());
                Bench single = new Bench(Map.of())) {
            StoredMachines.create(small.plane.api(), 0, 1, 50);
            StoredMachines.create(single.plane.api(), 0, 1, 5_000);
            Map<String, Fleet> fleets = new LinkedHashMap<>();
            fleets.put("50 in one Cluster", new Fleet(small, small.ours(build)));
            fleets.put("5,000 in one Cluster", new Fleet(single, single.ours(build)));
            fleets.put("50,000 in 500 Clusters", new Fleet(bench, bench.ours(build)));
            latency(fleets);
        }
    }

    private double liveHeap() {
        Contender service = bench.ours(Bench.JVM);
        Threads.sleep(5_000);
        double bytes = service.usage().liveHeapBytes();
        bench.service(service).close();
        return bytes;
    }

    private void idle(String build, String label) {
        Contender service = bench.ours(build);
        peakWhile(service, label, CompletableFuture.runAsync(() -> Threads.sleep(15_000)));
    }

    private void underLoad(String build) throws IOException {
        Contender service = bench.ours(build);
        Wrk pods = new Wrk(service.url() + "/validate/pods", BenchPods.ALLOWED.review(bench.plane), "", false);
        Wrk machines =
                new Wrk(service.url() + "/mutate/machines", review().dryRun().json(), "", false);
        peakWhile(
                service,
                "10,000 Machines, saturated with pod and then Machine reviews",
                CompletableFuture.runAsync(() -> {
                    try {
                        pods.saturate(10);
                        machines.saturate(10);
                    } catch (IOException e) {
                        throw new IllegalStateException(e);
                    }
                }));
    }

    private void peakWhile(Contender service, String label, CompletableFuture<Void> work) {
        double anonymous = 0;
        while (!work.isDone()) {
            anonymous = Math.max(anonymous, service.usage().megabytes("RssAnon"));
            Threads.sleep(50);
        }
        work.join();
        Samples.row(label, number(0, anonymous), number(0, service.usage().megabytes("VmHWM")));
        bench.service(service).close();
    }

    private static void latency(Map<String, Fleet> fleets) {
        // A long first list is already old when it ends, and the first watch renews it.
        Threads.sleep(3_000);
        fleets.values()
                .forEach(fleet -> eventually(
                        () -> assertThat(fleet.bench().service(fleet.service()).metric("zonewarden_cache_stale"))
                                .isZero()));
        Samples samples = new Samples();
        for (int round = -2; round < Bench.ROUNDS; round++) {
            Samples each = new Samples();
            fleets.values()
                    .forEach(fleet -> fleet.bench()
                            .plane
                            .kubectl(
                                    "delete",
                                    "configmaps",
                                    "-n",
                                    Installation.NAMESPACE,
                                    "-l",
                                    "zonewarden.io/ledger"));
            for (int i = 0; i < REVIEWS; i++) {
                fleets.forEach((name, fleet) -> each.add(placeOne(fleet), name));
            }
            if (round >= 0) {
                fleets.keySet().forEach(name -> samples.add(each.median(name), name));
            }
        }
        double base = samples.median(fleets.keySet().iterator().next());
        Samples.header("Machines", "Placement ms", "Against 50");
        fleets.keySet()
                .forEach(name -> Samples.row(name, samples.spread(2, name), number(2, samples.median(name) / base)));
    }

    private static double placeOne(Fleet fleet) {
        String review = review().json().toString();
        long start = System.nanoTime();
        String answer = fleet.bench()
                .client
                .post(fleet.service().url() + "/mutate/machines", review)
                .body();
        double millis = (System.nanoTime() - start) / 1e6;
        assertThat(answer).contains("JSONPatch").doesNotContain("warnings");
        return millis;
    }

    private static Reviews review() {
        return Reviews.create(StoredMachines.newWorker(MEASURED));
    }
}
