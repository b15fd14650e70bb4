package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** What we keep of any provider's InfraCluster. */
public record InfraCluster(boolean provisioned, boolean deleting, List<FailureDomain> domains) {

    /** Throws IllegalArgumentException when its failure domains cannot be read. */
    public static InfraCluster of(JsonNode object) {
        JsonNode status = object.path("status");
        return new InfraCluster(
                status.at("/initialization/provisioned").booleanValue()
                        || status.path("ready").booleanValue(),
                object.path("metadata").hasNonNull("deletionTimestamp"),
                FailureDomain.listOf(status.path("failureDomains")));
    }
}
