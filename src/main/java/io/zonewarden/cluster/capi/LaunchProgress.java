package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * How far a provider says that a launch has come. Bare metal takes far longer than a VM.
 *
 * @param underWay it is installing a host
 * @param provisioned since when it has called the infrastructure ready
 */
public record LaunchProgress(boolean underWay, Optional<Instant> provisioned) {
    static final LaunchProgress NONE = new LaunchProgress(false, Optional.empty());

    /** Hetzner's and MAAS's. */
    private static final Set<String> REASONS = Set.of("StillProvisioning", "MachineDeploying");

    static LaunchProgress of(JsonNode machine) {
        Optional<Condition> condition = Condition.find(machine, LaunchFailure.CONDITION);
        Optional<Instant> provisioned = condition.filter(Condition::isTrue).map(Condition::since);
        // Metal3 says Ready once it has claimed a host, and writes the providerID only when that runs.
        boolean claimed = provisioned.isPresent()
                && Json.text(machine.at("/spec/providerID")).isEmpty();
        return new LaunchProgress(
                claimed || LaunchFailure.unready(machine).map(Condition::reason).anyMatch(REASONS::contains),
                provisioned);
    }
}
