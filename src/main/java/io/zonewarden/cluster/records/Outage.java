package io.zonewarden.cluster.records;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One loss of a domain by a Cluster. Others in its namespace may be able to write it, so no deletion rests on its word.
 *
 * @param resourceVersion "" until it is stored
 * @param ownerUid its Cluster's; "" when it has lost its owner, as in a restore from a backup
 * @param endAsked a person has said that the domain is back, and the service has yet to act on that
 * @param verdict of a drill, as its command has noted it; otherwise ""
 */
public record Outage(
        Key key,
        String uid,
        String resourceVersion,
        String clusterName,
        String ownerUid,
        String domain,
        Cause cause,
        Instant since,
        boolean endAsked,
        String verdict,
        OutageStatus status) {
    public static final String KIND = "Outage";
    public static final Resource RESOURCE = new Resource("zonewarden.io", "v1alpha1", "outages");

    /** The annotation by which a person ends it. */
    public static final String END = "zonewarden.io/end";

    /** The annotation in which {@code drill} leaves its verdict. */
    public static final String VERDICT = "zonewarden.io/verdict";

    private static final int READABLE_NAME = 50;

    /** What opened it. */
    public enum Cause {
        DETECTED,
        SHIFT,
        DRILL
    }

    /** @param previous the name of the domain's last Outage, or "". Two leaders so choose one name, and only one stores it */
    public static Outage open(
            Cluster cluster, String domain, Cause cause, Instant since, String previous, String evidence) {
        String readable =
                (cluster.key().name() + "-" + domain).toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
        String name = readable.substring(0, Math.min(READABLE_NAME, readable.length()))
                        .replaceAll("-$", "") + "-" + Text.digest(cluster.uid() + "/" + domain + "/" + previous, 6);
        Instant began = since.truncatedTo(ChronoUnit.SECONDS);
        return new Outage(
                cluster.key().sibling(name),
                "",
                "",
                cluster.key().name(),
                cluster.uid(),
                domain,
                cause,
                began,
                false,
                "",
                OutageStatus.opened(began, cause == Cause.DETECTED ? "Detected" : "Shifted", evidence));
    }

    /** By the domain of each open one that tells of its workloads. */
    public static Map<String, WorkloadImpact> impactsOf(Collection<Outage> outages) {
        Map<String, WorkloadImpact> impacts = new TreeMap<>();
        outages.stream()
                .filter(Outage::isOpen)
                .forEach(outage ->
                        outage.status().workloads().ifPresent(impact -> impacts.put(outage.domain(), impact)));
        return impacts;
    }

    public Key cluster() {
        return key.sibling(clusterName);
    }

    public boolean isOut() {
        return status.phase() == OutageStatus.Phase.OUT;
    }

    /** A policy's shift is in force, as far as this record goes. */
    public boolean isShifted() {
        return isOut() && status.shift().filter(shift -> !shift.ended()).isPresent();
    }

    /** The latest drill among them. */
    public static Optional<Outage> lastDrill(Collection<Outage> outages) {
        return outages.stream().filter(outage -> outage.cause == Cause.DRILL).max(Comparator.comparing(Outage::since));
    }

    /** Of a drill. Its command may have been killed before it could give one. */
    public String drillVerdict() {
        return List.of("Passed", "Failed").contains(verdict) ? verdict : isOpen() ? "Running" : "Unfinished";
    }

    public boolean isOpen() {
        return status.phase() != OutageStatus.Phase.OVER;
    }

    /** It is not left over from another Cluster of the same name. */
    public boolean isAbout(Cluster cluster) {
        return ownerUid.isEmpty() || ownerUid.equals(cluster.uid());
    }

    /** As it should be stored next. */
    public Outage with(Cluster owner, OutageStatus next) {
        return new Outage(
                key, uid, resourceVersion, clusterName, owner.uid(), domain, cause, since, false, verdict, next);
    }
}
