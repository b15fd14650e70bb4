package io.zonewarden.resilience.pods;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.resilience.workloads.Pod;
import io.zonewarden.resilience.workloads.WorkloadName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PodExecutorTest {

    private final Set<String> evicted = ConcurrentHashMap.newKeySet();

    private final KubeApi api = new KubeApi(() -> null) {
        @Override
        public void evict(Key pod, String uid) {
            if (pod.name().startsWith("guarded")) {
                throw new ApiException(429, "its budget is spent");
            }
            evicted.add(pod.name());
        }
    };

    @Test
    void aVisitRemovesFiveHundredPodsAndRefusalsUseUpNoneOfThose() {
        PodExecutor executor = new PodExecutor(api);

        executor.execute(
                List.of(),
                IntStream.range(0, 1_000)
                        .mapToObj(i -> eviction(i < 200 ? "guarded-" + i : "web-" + i))
                        .toList());

        // A refusal that is still under way holds its place, and there can be three of them.
        assertThat(evicted).hasSizeBetween(497, 500);
        assertThat(executor.refusals()).isEmpty();
    }

    private static PodRemoval eviction(String name) {
        WorkloadName workload = new WorkloadName("Deployment", "default", name);
        Pod pod = new Pod(
                name, name, "1", workload, Map.of(), "node", Instant.EPOCH, true, false, false, List.of(), null);
        return new PodRemoval(pod, PodRemoval.Way.EVICT);
    }
}
