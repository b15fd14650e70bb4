package io.zonewarden.bench;

import io.zonewarden.platform.kube.Threads;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.util.List;
import java.util.Map;

/** From launch to ready, and {@code check} of one file. */
record StartUp(Bench bench) {
    void run() {
        Samples samples = new Samples();
        for (int round = -1; round < Bench.ROUNDS; round++) {
            Samples kept = round < 0 ? new Samples() : samples;
            Bench.builds().forEach((build, program) -> {
                kept.add(millisToReady(build), build, "ready");
                long start = System.nanoTime();
                Subprocess.run(Bench.concat(program, List.of("check", "src/bench/pod.yaml")), Map.of(), "")
                        .orThrow();
                kept.add((System.nanoTime() - start) / 1e6, build, "check");
            });
        }
        Samples.header("Build", "Start to ready, ms", "check, ms");
        Bench.builds()
                .keySet()
                .forEach(build ->
                        Samples.row(build, samples.spread(0, build, "ready"), samples.spread(0, build, "check")));
    }

    private double millisToReady(String build) {
        long start = System.nanoTime();
        try (Service service = bench.launch(build)) {
            while (service.probe("/readyz") != 200) {
                service.process().requireAlive();
                Threads.sleep(10);
            }
            return (System.nanoTime() - start) / 1e6;
        }
    }
}
