package io.zonewarden.resilience.scaledown;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.Values;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ScaleDownReviewTest {
    private static Review update(String subResource, String after) {
        return new Review(
                "1",
                Review.Operation.UPDATE,
                ApiVersion.GROUP,
                "machinesets",
                subResource,
                "",
                "default",
                "set",
                Json.object(),
                false,
                yaml(after),
                yaml("{spec: {replicas: 3}}"),
                Duration.ofSeconds(5));
    }

    @Test
    void absentReplicasMeanZeroOnlyInAScale() {
        assertThat(ScaleDownReview.fallsTo(update("scale", "{spec: {}}"))).hasValue(0);
        assertThat(ScaleDownReview.fallsTo(update("", "{spec: {}}"))).isEmpty();
        assertThat(ScaleDownReview.fallsTo(update("", "{spec: {replicas: 2}}"))).hasValue(2);
        assertThat(ScaleDownReview.fallsTo(update("", "{spec: {replicas: 3}}"))).isEmpty();
    }

    @Test
    void aScaleDownGoesAheadWhenTheApiServerCannotBeRead() {
        MarkCounters counters = new MarkCounters(new SimpleMeterRegistry());
        KubeApi down = new KubeApi(() -> {
            throw new ApiException(503, "unavailable");
        });

        Verdict verdict = new ScaleDownReview(
                        new Caches(new FakeClock()).clusters,
                        new LiveClusters(down, "ours", Values.ASSIGN, new FakeClock()),
                        counters,
                        new FakeClock())
                .review(update("scale", "{}"));

        assertThat(verdict.allowed()).isTrue();
        assertThat(verdict.warnings())
                .containsExactly("this scale-down may leave the failure domains uneven: unavailable");
        assertThat(counters.failures().count()).isEqualTo(1);
    }
}
