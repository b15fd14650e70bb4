package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How providers say that a Machine could not be launched. In both versions of its API, Cluster API copies the reason
 * and message of an InfraMachine's condition Ready into the Machine's InfrastructureReady.
 *
 * @param reason the provider's, while it reports one that is known to mean a failed launch; else ""
 * @param confirmed false while it is known to be so new that the provider's next try may yet succeed
 */
public record LaunchFailure(String reason, boolean confirmed) {
    public static final LaunchFailure NONE = new LaunchFailure("", false);

    private static final Set<String> REASONS = Set.of(
            // AWS and OCI
            "InstanceProvisionFailed",
            // Azure
            "Failed",
            // Hetzner
            "ServerCreateFailedReason",
            "ServerCreateFailedIrrecoverableError",
            // OpenStack
            "InstanceCreateFailed",
            "InstanceStateError",
            // vSphere, on its v1beta1
            "CloningFailed",
            "PoweringOnFailed",
            "TaskFailure");

    /** On its v1beta2, vSphere's reason is always NotReady, and only the message names a failed task. */
    private static final String VSPHERE_TASK = "TaskFailed";

    static final String CONDITION = "InfrastructureReady";

    static LaunchFailure of(JsonNode machine) {
        return unready(machine)
                .map(LaunchFailure::reasonIn)
                .filter(reason -> !reason.isEmpty())
                .findFirst()
                .map(reason -> new LaunchFailure(reason, true))
                .orElse(NONE);
    }

    static Stream<Condition> unready(JsonNode machine) {
        // Where a provider's new conditions say only NotReady, as Hetzner's do, its old ones keep the reason.
        return Stream.of(Condition.find(machine, CONDITION), Condition.findDeprecated(machine, CONDITION))
                .flatMap(Optional::stream)
                .filter(Condition::isFalse);
    }

    private static String reasonIn(Condition condition) {
        if (REASONS.contains(condition.reason())) {
            return condition.reason();
        }
        return condition.message().endsWith("VirtualMachineProvisioned: " + VSPHERE_TASK) ? VSPHERE_TASK : "";
    }
}
