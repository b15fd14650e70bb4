package io.zonewarden.webhook.podsecurity.standard;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs the checks of a policy. */
public final class Standard {
    private static final List<Check> CHECKS = List.of(Check.values());

    private Standard() {}

    /** In the order in which Kubernetes lists them. */
    public static List<Violation> violations(PodTemplate pod, Policy policy, ExemptChecks exemptions) {
        List<Violation> violations = new ArrayList<>();
        for (Check check : CHECKS) {
            if (!check.covers(pod, policy) || exemptions.coversPod(check)) {
                continue;
            }
            PodTemplate subject = subject(check, pod, policy, exemptions);
            Violation violation = subject == null ? null : check.inspect(subject, policy.version());
            if (violation != null) {
                violations.add(violation);
            }
        }
        return violations;
    }

    /**
     * The part of the pod that a check looks at. A baseline check leaves the pod to its stricter twin, except for what
     * is exempt from that twin: an exemption from restricted volume types must not let hostPath in.
     */
    private static @Nullable PodTemplate subject(Check check, PodTemplate pod, Policy policy, ExemptChecks exemptions) {
        Predicate<Container> exempt = exemptions.containers(check).orElse(null);
        PodTemplate subject = exempt == null ? pod : pod.without(exempt);
        Check twin = check.stricterTwin();
        if (twin == null || !twin.isPartOf(policy) || exemptions.coversPod(twin)) {
            return subject;
        }
        Predicate<Container> exemptFromTwin = exemptions.containers(twin).orElse(null);
        return exemptFromTwin == null
                ? null
                : subject.without(exemptFromTwin.negate()).withoutPodSecurityContext();
    }
}
