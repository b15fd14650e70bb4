package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.MergePatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Decides whether the objects named in {@code spec.adopt} can become a pool's children with no Machine
 * replaced. It is all of them or none, since the pool would fill a domain that was left over with a child of its own.
 */
final class Adoption {
    /** The fields of a MachineDeployment whose change replaces its Machines, other than its version. */
    private static final List<String> ROLLING_FIELDS = List.of(
            "/spec/template/spec/failureDomain",
            "/spec/template/spec/bootstrap/dataSecretName",
            "/spec/template/spec/bootstrap/configRef/kind",
            "/spec/template/spec/bootstrap/configRef/name",
            "/spec/template/spec/infrastructureRef/kind",
            "/spec/template/spec/infrastructureRef/name");

    private static final List<String> ROLL_OUT_AFTER = List.of("/spec/rollout/after", "/spec/rolloutAfter");

    private final ZonalPool pool;
    private final List<PoolDomain> domains;
    private final List<Child> children;
    private final List<Child> candidates = new ArrayList<>();
    private final List<String> refusals = new ArrayList<>();

    /** @param named what has each name in {@code spec.adopt} that is not a child's */
    Adoption(ZonalPool pool, List<PoolDomain> domains, List<Child> owned, Map<String, Optional<JsonNode>> named) {
        this.pool = pool;
        this.domains = domains;
        this.children = new ArrayList<>(owned);
        new TreeMap<>(named).forEach((name, object) -> {
            if (object.isPresent()) {
                consider(new Child(object.get()));
            } else if (owned.isEmpty()) {
                // Later on, it is the name of a child that has gone with its domain.
                refusals.add("Cannot adopt %s: it does not exist. Correct spec.adopt.".formatted(name));
            }
        });
        int total = children.stream()
                .filter(child -> !pool.autoscales(child))
                .mapToInt(Child::desired)
                .sum();
        if (!candidates.isEmpty() && total > pool.replicas()) {
            refusals.add(
                    "Adopting would scale %d replicas down to %d. Set spec.replicas to %d, and lower it afterwards."
                            .formatted(total, pool.replicas(), total));
        }
    }

    Optional<Blocker> blocker() {
        return refusals.isEmpty()
                ? Optional.empty()
                : Optional.of(new Blocker("NotAdoptable", String.join(" ", refusals)));
    }

    /** The objects to adopt, unless there is a {@link #blocker}. */
    List<Child> candidates() {
        return List.copyOf(candidates);
    }

    /** The merge patch that makes it a child. The rest of the template follows as it does for any other. */
    ObjectNode patchFor(Child candidate) {
        ObjectNode adopted = candidate.object().deepCopy();
        adopted.withArray("/metadata/ownerReferences").add(pool.asController());
        adopted.withObject("/metadata/labels").put(ChildNames.POOL, pool.key().name());
        return MergePatch.between(candidate.object(), adopted);
    }

    private void consider(Child candidate) {
        whyUnfit(candidate)
                .ifPresentOrElse(why -> refusals.add("Cannot adopt " + candidate.name() + ": " + why + "."), () -> {
                    candidates.add(candidate);
                    children.add(candidate);
                });
    }

    private Optional<String> whyUnfit(Child candidate) {
        Optional<Owner> owner = Owner.of(candidate.object().path("metadata"));
        if (owner.isPresent()) {
            return Optional.of("it belongs to the " + owner.get().kind() + " "
                    + owner.get().name());
        }
        if (candidate.deleting()) {
            return Optional.of("it is being deleted");
        }
        Optional<PoolDomain> domain = domains.stream()
                .filter(known -> known.name().equals(candidate.domain()))
                .findFirst();
        if (domain.isEmpty()) {
            return Optional.of("its template must name one of the pool's domains, which are "
                    + domains.stream().map(PoolDomain::name).toList());
        }
        Child rival = pool.byDomain(List.of(), children).get(candidate.domain());
        if (rival != null) {
            return Optional.of(rival.name() + " is the pool's child in " + candidate.domain());
        }
        ObjectNode wanted = ChildManifest.of(pool, domain.get(), Optional.of(candidate), 0);
        if (pool.keepsMachines()) {
            return whyItsMachinesDiffer(candidate, wanted);
        }
        return candidate.object().at("/spec/selector").equals(wanted.at("/spec/selector"))
                ? Optional.empty()
                : Optional.of("its selector is not the one that the pool would give it, and cannot change");
    }

    private Optional<String> whyItsMachinesDiffer(Child candidate, ObjectNode wanted) {
        JsonNode stored = candidate.object();
        if (pool.otherCluster(List.of(candidate)).isPresent()) {
            return Optional.of("it is in another Cluster");
        }
        if (!SelectorRepair.repairOf(candidate).isEmpty()) {
            return Optional.of("it has labels of a Cluster's topology, or of another MachineDeployment");
        }
        String version = new Child(wanted).version();
        if (!candidate.version().equals(version)) {
            return Optional.of(wouldRoll("/spec/template/spec/version", candidate.version(), version));
        }
        List<String> compared = new ArrayList<>(ROLLING_FIELDS);
        ROLL_OUT_AFTER.stream().filter(field -> Json.isSet(wanted.at(field))).forEach(compared::add);
        return compared.stream()
                .filter(field -> !Json.text(stored.at(field)).equals(Json.text(wanted.at(field))))
                .findFirst()
                .map(field -> wouldRoll(field, Json.text(stored.at(field)), Json.text(wanted.at(field))));
    }

    private static String wouldRoll(String pointer, String stored, String wanted) {
        return "its %s is \"%s\" and the pool's \"%s\", which would replace its Machines. Make them the same"
                .formatted(pointer.substring(1).replace('/', '.'), stored, wanted);
    }
}
