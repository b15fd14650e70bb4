package io.zonewarden.webhook.podsecurity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.webhook.podsecurity.standard.Check;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import io.zonewarden.webhook.podsecurity.standard.Violation;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Generated pods, put to kube-apiserver's own plugin and to our checks. */
@Tag("slow")
class PodSecurityDifferentialIT {
    private static final Resource PODS = new Resource("", "v1", "pods");
    private static final int NEWEST_MINOR = 34;
    private static final int COUNT = Integer.getInteger("zonewarden.pods", 600);
    private static final long SEED = Long.getLong("zonewarden.seed", 1);

    private PodSecurity security;
    private final RandomPods pods = new RandomPods(SEED);
    private final Set<String> namespaces = new HashSet<>();
    private final Set<Check> failedChecks = EnumSet.noneOf(Check.class);
    private int allowed;
    private int refused;

    @Test
    void verdictsAndMessagesAgreeAndDefaultsKeepPodsValid() throws Exception {
        try (ControlPlane plane = ControlPlane.shared()) {
            compareAll(plane, COUNT, () -> pods.version(NEWEST_MINOR));
            assertThat(failedChecks).isEqualTo(EnumSet.complementOf(EnumSet.of(Check.PROC_MOUNT_RESTRICTED)));
        }
    }

    @Test
    void anOlderApiServerCapsLatestAndLaterVersions() throws Exception {
        try (ControlPlane plane = new ControlPlane("--emulated-version=1.33")) {
            compareAll(plane, COUNT / 4, () -> allowed % 2 == 0 ? StandardVersion.LATEST : new StandardVersion(37));
            assertThat(failedChecks).doesNotContain(Check.HOST_PROBES, Check.PROC_MOUNT_RESTRICTED);

            // The running service reads the version too.
            new Installation(plane).serve(Map.of());
            ObjectNode pod =
                    Pods.pod(namespace(plane.api(), new Policy(Level.BASELINE, StandardVersion.LATEST)), "", "");
            pod.withObject("/spec/containers/0/livenessProbe/httpGet")
                    .put("host", "127.0.0.1")
                    .put("port", 80);
            assertThatCode(() -> plane.api().create(PODS, pod)).doesNotThrowAnyException();
        }
    }

    private void compareAll(ControlPlane plane, int count, Supplier<StandardVersion> versions) {
        KubeApi api = plane.api();
        ClusterVersion version = new ClusterVersion(() -> api.get(new Resource.Target("version")));
        version.refresh();
        security = new PodSecurity(new Environment(Map.of()), version);
        int valid = 0;
        for (int i = 0; i < count; i++) {
            ObjectNode pod = pods.next();
            Optional<JsonNode> stored = store(api, pod);
            if (stored.isPresent()) {
                valid++;
                compareAtBothLevels(api, pod, stored.get(), versions);
            }
        }
        System.out.printf("%d valid pods; %d allowed and %d refused, all alike%n", valid, allowed, refused);
        assertThat(valid).isGreaterThan(count * 3 / 4);
        assertThat(Math.min(allowed, refused)).isGreaterThan(count / 2);
    }

    /** @param stored the pod after the API server's own defaulting, which is what its plugin and a webhook see */
    private void compareAtBothLevels(KubeApi api, ObjectNode pod, JsonNode stored, Supplier<StandardVersion> versions) {
        Policy baseline = new Policy(Level.BASELINE, versions.get());
        Policy restricted = new Policy(Level.RESTRICTED, versions.get());
        for (Policy policy : List.of(baseline, restricted)) {
            compare(policy, stored, () -> create(api, pod, namespace(api, policy)))
                    .ifPresent(created -> debug(api, created, policy));
        }
        JsonNode filled = security.withDefaults("a", pod, restricted.version());
        if (!filled.equals(pod)) {
            JsonNode storedFilled =
                    store(api, filled).orElseThrow(() -> new AssertionError("defaults made this invalid: " + pod));
            compare(restricted, storedFilled, () -> create(api, filled, namespace(api, restricted)));
        }
    }

    private void debug(KubeApi api, JsonNode created, Policy policy) {
        ObjectNode pod = created.deepCopy();
        pod.withArray("/spec/ephemeralContainers").add(pods.container("debug"));
        compare(policy, pod, () -> api.update(PODS.at(Key.of(pod), "ephemeralcontainers"), pod));
    }

    private Optional<JsonNode> compare(Policy policy, JsonNode pod, Supplier<JsonNode> request) {
        List<Violation> ours = security.violations("a", PodTemplate.ofPod(pod), policy);
        ours.forEach(violation -> failedChecks.add(violation.check()));
        try {
            JsonNode admitted = request.get();
            assertThat(ours).as("Kubernetes allows, at %s: %s", policy, pod).isEmpty();
            allowed++;
            return Optional.of(admitted);
        } catch (ApiException theirs) {
            String message = theirs.getMessage().replaceFirst(".* is forbidden: violates", "would violate");
            String expected = Messages.wouldViolate(policy, ours);
            // KubeApi cuts a long message short.
            assertThat(message)
                    .as("at %s: %s", policy, pod)
                    .isEqualTo(message.endsWith("...") ? Text.truncate(expected, message.length()) : expected);
            refused++;
            return Optional.empty();
        }
    }

    /** Empty if the pod is invalid. */
    private static Optional<JsonNode> store(KubeApi api, JsonNode pod) {
        try {
            return Optional.of(create(api, pod, "default"));
        } catch (ApiException e) {
            assertThat(e.code()).as(e.getMessage()).isEqualTo(422);
            return Optional.empty();
        }
    }

    private static JsonNode create(KubeApi api, JsonNode pod, String namespace) {
        JsonNode placed = pod.deepCopy();
        placed.withObject("/metadata").put("namespace", namespace);
        return api.create(PODS, placed);
    }

    private String namespace(KubeApi api, Policy policy) {
        String name = policy.level() + "-" + policy.version().minor();
        if (namespaces.add(name)) {
            api.create(
                    Resource.NAMESPACES,
                    Pods.namespace(
                            name,
                            Pods.ENFORCE + ": " + policy.level() + ", " + Pods.ENFORCE + "-version: "
                                    + policy.version()));
        }
        return name;
    }
}
