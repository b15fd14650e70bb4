package io.zonewarden.webhook.podsecurity;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ClusterVersionTest {
    private Supplier<JsonNode> answer;
    private final ClusterVersion version = new ClusterVersion(() -> Optional.of(answer.get()));

    @Test
    void capsLatestAndLaterVersionsAndFollowsAnUpgrade() {
        PodSecurity security = new PodSecurity(new Environment(Map.of()), version);
        ObjectNode pod = Pods.pod("a", "", "");
        pod.withObject("/spec/containers/0/livenessProbe/httpGet").put("host", "127.0.0.1");
        Policy latest = new Policy(Level.BASELINE, StandardVersion.LATEST);

        for (String info : new String[] {"{minor: '33+'}", "{minor: '34', emulationMinor: '33'}"}) {
            serve(info);
            assertThat(Pods.failedChecks(security, pod, latest)).isEmpty();
            assertThat(Pods.failedChecks(security, pod, new Policy(Level.BASELINE, new StandardVersion(35))))
                    .isEmpty();
        }
        serve("{minor: '34'}");
        assertThat(Pods.failedChecks(security, pod, latest)).containsExactly("hostProbesAndHostLifecycle");
    }

    @Test
    void readinessWaitsForAnAnswerAndAnOutageKeepsTheLastVersion() {
        fail(0);
        assertThat(version.answered()).isFalse();
        fail(403);
        assertThat(version.answered()).isTrue();
        assertThat(version.get()).isEqualTo(StandardVersion.LATEST);

        serve("{minor: '33'}");
        fail(503);
        assertThat(version.get()).isEqualTo(new StandardVersion(33));
    }

    private void serve(String info) {
        answer = () -> yaml(info);
        version.refresh();
    }

    private void fail(int code) {
        answer = () -> {
            throw new ApiException(code, "no");
        };
        version.refresh();
    }
}
