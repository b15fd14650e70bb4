package io.zonewarden.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.ApiServer;
import io.zonewarden.testing.Capi;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Creates pools of Machines in a Cluster with the domains a, b and c, and expects each pool to be even. */
final class MachineLoad {
    private static final int EACH_DOMAIN = 5;

    private final ApiServer server;
    private final Key cluster;
    private int pools;

    MachineLoad(ApiServer server, Key cluster) {
        this.server = server;
        this.cluster = cluster;
    }

    /** Creates pools back to back, from before the action starts until after it ends. Returns how many Machines. */
    int during(Runnable action) {
        int before = pools;
        addPool();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> load = CompletableFuture.runAsync(
                () -> {
                    while (!done.get()) {
                        addPool();
                    }
                },
                task -> new Thread(task, "load").start());
        try {
            action.run();
        } finally {
            done.set(true);
        }
        load.join();
        addPool();
        return (pools - before) * 3 * EACH_DOMAIN;
    }

    void addPool() {
        String pool = "pool-" + pools++;
        String machines = IntStream.range(0, 3 * EACH_DOMAIN)
                .mapToObj(index -> Capi.LATEST.worker(cluster, pool + "-" + index, pool))
                .map(JsonNode::toString)
                .collect(Collectors.joining("\n"));
        List<String> domains = server.kubectlWithInput(
                        machines, "create", "--validate=false", "-f=-", "-o=jsonpath={.spec.failureDomain}{'\\n'}")
                .orThrow()
                .lines()
                .sorted()
                .toList();

        assertThat(String.join("", domains))
                .as("the domains of %s", pool)
                .isEqualTo("a".repeat(EACH_DOMAIN) + "b".repeat(EACH_DOMAIN) + "c".repeat(EACH_DOMAIN));
    }
}
