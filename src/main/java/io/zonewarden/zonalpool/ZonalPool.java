package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A view of one ZonalPool object. Absent text is "". */
public record ZonalPool(JsonNode object) {
    static final String KIND = "ZonalPool";
    static final Resource RESOURCE = new Resource("zonewarden.io", "v1alpha1", "zonalpools");
    private static final int DEFAULT_REPLICAS = 3;

    Key key() {
        return Key.of(object);
    }

    String uid() {
        return Json.text(object.at("/metadata/uid"));
    }

    boolean deleting() {
        return object.path("metadata").hasNonNull("deletionTimestamp");
    }

    List<String> finalizers() {
        return Json.strings(object.at("/metadata/finalizers"));
    }

    int replicas() {
        return object.at("/spec/replicas").asInt(DEFAULT_REPLICAS);
    }

    List<String> listedDomains() {
        return Json.strings(object.at("/spec/domains"));
    }

    List<String> adopts() {
        return Json.strings(object.at("/spec/adopt"));
    }

    boolean followsControlPlane() {
        return object.at("/spec/followControlPlaneVersion").booleanValue();
    }

    boolean rollsOneDomainAtATime() {
        String rollout = Json.text(object.at("/spec/rollout"));
        return rollout.isEmpty() ? followsControlPlane() : rollout.equals("OneDomainAtATime");
    }

    /** This pool as if its template named that version of Kubernetes. */
    ZonalPool atVersion(String version) {
        ObjectNode copy = object.deepCopy();
        copy.withObject("/spec/template/spec/template/spec").put("version", version);
        return new ZonalPool(copy);
    }

    /** Whether its replicas are fewer than when it was last reconciled. */
    boolean scaledDown() {
        return replicas() < object.at("/status/desiredReplicas").asInt();
    }

    JsonNode template() {
        return object.at("/spec/template");
    }

    ChildKind childKind() {
        return ChildKind.of(template());
    }

    boolean keepsMachines() {
        return childKind() == ChildKind.MACHINE_DEPLOYMENT;
    }

    /** Empty when the template's apiVersion is not one of its kind. */
    Optional<Resource> childResource() {
        return childKind().versions().stream()
                .filter(version -> version.apiVersion().equals(Json.text(template(), "apiVersion")))
                .findFirst();
    }

    /** A pool that lists its domains may name its Cluster only in its MachineDeployment. */
    String clusterName() {
        String named = Json.text(object.at("/spec/clusterName"));
        return named.isEmpty() && keepsMachines() ? Json.text(template().at("/spec/clusterName")) : named;
    }

    Key cluster() {
        return key().sibling(clusterName());
    }

    /** Selects the children, and their pods or Machines. */
    String selector() {
        return ChildNames.POOL + "=" + key().name();
    }

    boolean autoscales(Child child) {
        return Autoscaling.isMarkedOn(template()) || Autoscaling.isMarkedOn(child.object());
    }

    /** The Cluster that this pool's Machines are in, if it is not the one that the pool names. */
    Optional<String> otherCluster(List<Child> children) {
        return children.stream()
                .map(child -> Json.text(child.object().at("/spec/clusterName")))
                .filter(name -> keepsMachines() && !name.equals(clusterName()))
                .findFirst();
    }

    boolean owns(JsonNode child) {
        return Owner.of(child.path("metadata"))
                .filter(owner -> owner.uid().equals(uid()))
                .isPresent();
    }

    /** Whether it was a child until the garbage collector took this pool, which is being deleted, out of its owners. */
    boolean hasLost(JsonNode child) {
        return deleting()
                && Owner.of(child.path("metadata")).isEmpty()
                && !recorded("childUID", Json.text(child.at("/metadata/uid"))).isMissingNode();
    }

    ObjectNode asController() {
        return Json.object()
                .put("apiVersion", RESOURCE.apiVersion())
                .put("kind", KIND)
                .put("name", key().name())
                .put("uid", uid())
                .put("controller", true)
                .put("blockOwnerDeletion", true);
    }

    /** A child with the name for one of these domains belongs there, whatever was done to it. Others say their own. */
    Map<String, Child> byDomain(List<String> domains, Collection<Child> children) {
        Map<String, Child> unmatched = new TreeMap<>();
        children.forEach(child -> unmatched.put(child.name(), child));
        Map<String, Child> byDomain = new HashMap<>();
        for (String domain : domains) {
            Optional.ofNullable(unmatched.remove(ChildNames.name(key().name(), domain)))
                    .ifPresent(child -> byDomain.put(domain, child));
        }
        unmatched.values().stream()
                .filter(child -> !child.domain().isEmpty())
                .forEach(child -> byDomain.putIfAbsent(child.domain(), child));
        return byDomain;
    }

    /** The names of its children when it was last reconciled. */
    List<String> recordedChildren() {
        return object.at("/status/domains").findValuesAsText("child");
    }

    /** The child's generation when it last matched this pool, or 0. */
    long syncedGeneration(String child) {
        return recorded("child", child).path("childGeneration").asLong();
    }

    /** "" unless the last status gave the domain one. */
    String recordedState(String domain) {
        return Json.text(recorded("name", domain), "state");
    }

    PoolDomain.Memory memoryOf(String domain) {
        JsonNode entry = recorded("name", domain);
        return new PoolDomain.Memory(Json.instant(entry.path("vanishedSince")), Json.instant(entry.path("outSince")));
    }

    EventRecorder.Subject subject() {
        return new EventRecorder.Subject(RESOURCE.apiVersion(), KIND, key(), uid());
    }

    private JsonNode recorded(String field, String value) {
        return object.at("/status/domains")
                .valueStream()
                .filter(entry -> Json.text(entry, field).equals(value))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }
}
