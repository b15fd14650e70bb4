package io.zonewarden.webhook.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.text.Text;
import io.zonewarden.webhook.JsonPatch;
import io.zonewarden.webhook.podsecurity.standard.Check;
import io.zonewarden.webhook.podsecurity.standard.Container;
import io.zonewarden.webhook.podsecurity.standard.ExemptChecks;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The defaults that one pod gets. Each goes only where its check would refuse the container without it. */
record Defaults(List<Addition> additions) {
    static final Defaults NONE = new Defaults(List.of());

    private static final List<PodDefault> ALL = List.of(PodDefault.values());

    record Addition(Container container, PodDefault value) {}

    /** @param containers those of the pod that may still change */
    static Defaults of(PodTemplate pod, List<Container> containers, StandardVersion version, ExemptChecks exemptions) {
        Policy restricted = new Policy(Level.RESTRICTED, version);
        List<Addition> additions = new ArrayList<>();
        for (Container container : containers) {
            for (PodDefault value : ALL) {
                if (value.fits(pod, container)
                        && value.check().covers(pod, restricted)
                        && !isExempt(container, value.check(), exemptions)) {
                    additions.add(new Addition(container, value));
                }
            }
        }
        return new Defaults(additions);
    }

    private static boolean isExempt(Container container, Check check, ExemptChecks exemptions) {
        return exemptions.coversPod(check)
                || exemptions
                        .containers(check)
                        .map(exempt -> exempt.test(container))
                        .orElse(false);
    }

    boolean isEmpty() {
        return additions.isEmpty();
    }

    /** @param object the Pod or workload that the containers were read from */
    JsonPatch patch(JsonNode object) {
        JsonPatch.Builder patch = JsonPatch.on(object);
        additions.forEach(addition -> addition.value().addTo(patch, addition.container()));
        return patch.build();
    }

    /** The fields that are filled in, in any container. */
    String fields() {
        return additions.stream()
                .map(addition -> addition.value().field())
                .distinct()
                .collect(Collectors.joining(", "));
    }

    /** The one default that can keep a container from starting, where the image chooses the user. */
    List<String> rootWarning(PodTemplate pod) {
        List<String> names = additions.stream()
                .filter(addition -> addition.value() == PodDefault.NON_ROOT)
                .map(Addition::container)
                .filter(container -> !container.securityContext().hasNonNull("runAsUser")
                        && !pod.securityContext().hasNonNull("runAsUser"))
                .map(container -> "\"" + container.name() + "\"")
                .toList();
        if (names.isEmpty()) {
            return List.of();
        }
        return List.of("zonewarden sets runAsNonRoot=true on " + (names.size() == 1 ? "container " : "containers ")
                + Text.truncate(String.join(", ", names), Messages.MAX_SUMMARY)
                + ": the image must not run as root; give it a numeric USER, or set runAsUser");
    }
}
