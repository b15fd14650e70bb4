package io.zonewarden.webhook.podsecurity.standard;

import io.zonewarden.platform.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pod need not ask for a seccomp profile, but may not ask to go without. Before v1.19 it asked by annotation. */
final class SeccompBaseline {
    static final String FIELD = "seccompProfile";
    static final String POD_ANNOTATION = "seccomp.security.alpha.kubernetes.io/pod";
    static final String CONTAINER_ANNOTATION = "container.seccomp.security.alpha.kubernetes.io/";

    private SeccompBaseline() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        if (version.atLeast(19)) {
            Profiles.findUnconfined(pod, FIELD, found);
            return found.isEmpty() ? null : found.violation(FIELD, describeUnconfined(found));
        }
        inspectAnnotation(pod, POD_ANNOTATION, found);
        for (Container container : pod.containers()) {
            inspectAnnotation(pod, CONTAINER_ANNOTATION + container.name(), found);
        }
        if (found.isEmpty()) {
            return null;
        }
        List<String> annotations = found.sortedValues();
        return found.violation(
                FIELD, Wording.plural("forbidden annotation", annotations) + " " + String.join(", ", annotations));
    }

    static String describeUnconfined(Offences found) {
        return found.setters() + " must not set securityContext.seccompProfile.type to "
                + Wording.quoted(found.sortedValues());
    }

    private static void inspectAnnotation(PodTemplate pod, String key, Offences found) {
        String profile = Json.text(pod.annotations(), key);
        boolean confines = profile.equals("runtime/default")
                || profile.equals("docker/default")
                || profile.startsWith("localhost/");
        if (pod.annotations().has(key) && !confines) {
            found.addAnnotation(pod, key);
        }
    }
}
