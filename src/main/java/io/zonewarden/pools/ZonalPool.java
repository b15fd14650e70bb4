package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Owner;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Resource;
import java.util.List;
import java.util.Optional;

/** A view of one ZonalPool object. Absent text is "". */
record ZonalPool(JsonNode object) {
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

    /** The child's generation when it last matched this pool, or 0. */
    long syncedGeneration(String child) {
        return object.at("/status/domains")
                .valueStream()
                .filter(domain -> Json.text(domain, "child").equals(child))
                .mapToLong(domain -> domain.path("childGeneration").asLong())
                .findFirst()
                .orElse(0);
    }

    Events.Subject subject() {
        return new Events.Subject(RESOURCE.apiVersion(), KIND, key(), uid());
    }
}
