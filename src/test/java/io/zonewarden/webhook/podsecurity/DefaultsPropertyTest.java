package io.zonewarden.webhook.podsecurity;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.webhook.podsecurity.standard.Fix;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import io.zonewarden.webhook.podsecurity.standard.Violation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DefaultsPropertyTest {
    private static final int PODS = 3_000;
    private static final List<PodSecurity> CONFIGURATIONS =
            List.of(Pods.security(Map.of()), Pods.security(Map.of("EXEMPT_CHECKS", """
                    runAsNonRoot image=registry.example/web
                    capabilities_restricted image=registry.example/app
                    allowPrivilegeEscalation namespace=n
                    """)));

    private record Sample(PodSecurity security, StandardVersion version, JsonNode before, JsonNode after) {
        List<String> failed(JsonNode pod, Level level) {
            return Pods.failedChecks(security, pod, new Policy(level, version));
        }
    }

    private static final List<Sample> SAMPLES = samples();

    @Test
    void areIdempotent() {
        for (Sample sample : SAMPLES) {
            PodTemplate pod = PodTemplate.ofPod(sample.after());
            assertThat(sample.security()
                            .defaults("n", pod, pod.containers(), sample.version())
                            .additions())
                    .as("%s", sample)
                    .isEmpty();
        }
    }

    @Test
    void onlyAdd() {
        assertThat(SAMPLES).allMatch(sample -> contains(sample.after(), sample.before()));
        assertThat(SAMPLES.stream()
                        .filter(sample -> !sample.after().equals(sample.before()))
                        .count())
                .isGreaterThan(PODS / 3);
    }

    @Test
    void neverFailACheckThatPassed() {
        for (Level level : Level.values()) {
            assertThat(SAMPLES)
                    .allMatch(sample ->
                            sample.failed(sample.before(), level).containsAll(sample.failed(sample.after(), level)));
        }
    }

    @Test
    void leaveAnAllowedPodAsItIs() {
        assertThat(SAMPLES)
                .filteredOn(sample ->
                        sample.failed(sample.before(), Level.RESTRICTED).isEmpty())
                .hasSizeGreaterThan(PODS / 10)
                .allMatch(sample -> sample.after().equals(sample.before()));
    }

    @Test
    void goOnlyWhereTheirCheckRefusesThatContainer() {
        for (Sample sample : SAMPLES) {
            PodTemplate pod = PodTemplate.ofPod(sample.before());
            List<Violation> violations =
                    sample.security().violations("n", pod, new Policy(Level.RESTRICTED, sample.version()));
            for (Defaults.Addition added : sample.security()
                    .defaults("n", pod, pod.containers(), sample.version())
                    .additions()) {
                assertThat(violations.stream()
                                .filter(violation ->
                                        violation.check() == added.value().check())
                                .flatMap(violation -> violation.fixes().stream()))
                        .anyMatch(fix -> fix.path()
                                .subList(0, 3)
                                .equals(added.container().pathTo()));
            }
        }
    }

    @Test
    void followingEveryFixMakesThePodPass() {
        for (Sample sample : SAMPLES) {
            for (Level level : List.of(Level.BASELINE, Level.RESTRICTED)) {
                ObjectNode pod = sample.before().deepCopy();
                List<Fix> fixes = new ArrayList<>();
                sample.security()
                        .violations("n", PodTemplate.ofPod(pod), new Policy(level, sample.version()))
                        .forEach(violation -> fixes.addAll(violation.fixes()));
                // From the back, so that a removal moves no later index.
                Collections.reverse(fixes);
                fixes.forEach(fix -> follow(fix, pod));
                assertThat(sample.failed(pod, level)).as("%s", sample).isEmpty();
            }
        }
    }

    private static void follow(Fix fix, ObjectNode pod) {
        int last = fix.path().size() - 1;
        JsonNode parent = pod;
        for (String key : fix.path().subList(0, last)) {
            parent = parent.isArray()
                    ? parent.path(Integer.parseInt(key))
                    : parent.hasNonNull(key) ? parent.path(key) : ((ObjectNode) parent).putObject(key);
        }
        String key = fix.path().get(last);
        if (parent instanceof ArrayNode array) {
            array.remove(Integer.parseInt(key));
        } else if (fix.value().isEmpty()) {
            ((ObjectNode) parent).remove(key);
        } else {
            ((ObjectNode) parent)
                    .set(
                            key,
                            yaml("v: " + fix.value().replace("a UID above 0", "1"))
                                    .path("v"));
        }
    }

    private static boolean contains(JsonNode after, JsonNode before) {
        if (before.isObject()) {
            return before.propertyStream().allMatch(field -> contains(after.path(field.getKey()), field.getValue()));
        }
        if (before.isArray()) {
            return IntStream.range(0, before.size()).allMatch(i -> contains(after.path(i), before.path(i)));
        }
        return before.isNull() || before.equals(after);
    }

    private static List<Sample> samples() {
        RandomPods pods = new RandomPods(4);
        List<Sample> samples = new ArrayList<>();
        for (int i = 0; i < PODS; i++) {
            PodSecurity security = CONFIGURATIONS.get(i % 2);
            ObjectNode pod = pods.next();
            pod.withObject("/metadata").put("namespace", "n");
            StandardVersion version = pods.version(38);
            samples.add(new Sample(security, version, pod, security.withDefaults("n", pod, version)));
        }
        return samples;
    }
}
