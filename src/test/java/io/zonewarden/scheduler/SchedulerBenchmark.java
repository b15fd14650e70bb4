package io.zonewarden.scheduler;

import static io.zonewarden.scheduler.ExtenderRig.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Prints the extender's table of docs/performance.md, which has the command. It runs only when named. */
class SchedulerBenchmark {
    private static final int NODES = 5_000;
    private static final List<String> DOMAINS = List.of("a", "b", "c");

    @Test
    void measure() throws Exception {
        // A shared control plane could not be emptied of so many Machines.
        try (ExtenderRig rig = new ExtenderRig(new ControlPlane())) {
            IntStream.range(0, NODES)
                    .parallel()
                    .forEach(i -> Capi.create(
                            rig.plane.api(), ExtenderFixtures.machine(CLUSTER, name(i), DOMAINS.get(i % 3))));
            Service service = rig.serve();
            byte[] all = ExtenderFixtures.names(
                    IntStream.range(0, NODES).mapToObj(SchedulerBenchmark::name).toList());
            assertThat(Json.parse(rig.call("filter", all).body()).path("NodeNames"))
                    .hasSize(3_333);
            // The first table would mostly measure the compiler.
            table(rig, service);
            table(rig, service).forEach(System.out::println);
        }
    }

    private static List<String> table(ExtenderRig rig, Service service) throws Exception {
        List<String> rows = new ArrayList<>();
        for (String verb : List.of("filter", "prioritize")) {
            for (int nodes : List.of(500, 1_250, 2_500, NODES)) {
                List<String> names = IntStream.range(0, nodes)
                        .mapToObj(SchedulerBenchmark::name)
                        .toList();
                List<ObjectNode> whole =
                        names.stream().map(SchedulerBenchmark::node).toList();
                rows.add("| %s | %d | %s | %s |"
                        .formatted(
                                verb,
                                nodes,
                                time(rig, service, verb, ExtenderFixtures.names(names), 200),
                                time(rig, service, verb, ExtenderFixtures.wholeNodes(whole), 15)));
            }
        }
        return rows;
    }

    private static String time(ExtenderRig rig, Service service, String verb, byte[] body, int calls) throws Exception {
        double[] millis = new double[calls];
        Duration before = cpu(service);
        for (int i = 0; i < calls; i++) {
            long start = System.nanoTime();
            assertThat(rig.call(verb, body).statusCode()).isEqualTo(200);
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        double cpuMillis = (double) cpu(service).minus(before).toMillis() / calls;
        Arrays.sort(millis);
        return "%.1f | %.1f".formatted(cpuMillis, millis[calls / 2]);
    }

    private static Duration cpu(Service service) {
        return ProcessHandle.of(service.process().pid())
                .flatMap(process -> process.info().totalCpuDuration())
                .orElseThrow();
    }

    private static String name(int index) {
        return "prod-workers-7d9f8c6b5-%05d".formatted(index);
    }

    /** About 5 kB, mostly the list of images, as on a real Node. */
    private static ObjectNode node(String name) {
        ObjectNode node = ExtenderFixtures.node(name, "a");
        for (int i = 0; i < 30; i++) {
            node.withArray("/status/images")
                    .addObject()
                    .put("sizeBytes", 100_000_000 + i)
                    .putArray("names")
                    .add("images.example/app-" + i + "@sha256:" + "0123456789abcdef".repeat(4))
                    .add("images.example/app-" + i + ":v1.2.3");
        }
        return node;
    }
}
