package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.FailureDomain;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.platform.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A Cluster's failure domains, and what decides whether a worker may name another.
 *
 * @param infrastructureKind such as AWSCluster; "" if the Cluster names none
 */
public record PublishedDomains(List<FailureDomain> domains, String infrastructureKind, boolean provisioned) {
    public static final PublishedDomains UNKNOWN = new PublishedDomains(List.of(), "", false);

    private static final String AWS = "AWS also launches in a Local Zone, if the template names its subnet";

    /**
     * Providers that launch workers in domains that they do not publish, and why. OCI and CloudStack look the name up
     * among the published ones, and Azure publishes every zone of its region, so they are not here.
     */
    private static final Map<String, String> ACCEPT_OTHERS = Map.of(
            "AWSCluster", AWS,
            "AWSManagedCluster", AWS,
            "AWSManagedControlPlane", AWS,
            "GCPCluster", "GCP also launches in zones that the GCPCluster's spec.failureDomains leaves out",
            "HetznerCluster", "Hetzner publishes only the control plane's regions",
            "Metal3Cluster", "Metal3 takes any host if none has that domain's label",
            "NutanixCluster", "Nutanix publishes only the control plane's domains",
            "OpenStackCluster", "OpenStack does not publish zones that were added after the Cluster",
            "VSphereCluster", "vSphere does not publish every zone that it can launch in");

    public static PublishedDomains of(Cluster cluster) {
        return new PublishedDomains(
                cluster.domains(),
                cluster.infrastructure().map(Reference::kind).orElse(""),
                cluster.infrastructureProvisioned());
    }

    public static PublishedDomains of(JsonNode cluster) {
        return new PublishedDomains(
                listedBy(cluster),
                Json.text(cluster.at("/spec/infrastructureRef/kind")),
                NetworkChange.isProvisioned(cluster.path("status")));
    }

    /** Why an unpublished name may be right. Empty if the provider needs a published one, or is not known. */
    Optional<String> reasonToAcceptOthers() {
        return Optional.ofNullable(ACCEPT_OTHERS.get(infrastructureKind));
    }

    /** None for a status that cannot be read, which only a file can hold. */
    private static List<FailureDomain> listedBy(JsonNode cluster) {
        try {
            return FailureDomain.listOf(cluster.path("status").path("failureDomains"));
        } catch (IllegalArgumentException malformed) {
            return List.of();
        }
    }
}
