package io.zonewarden.resilience.policystatus;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.policy.PolicySource;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.controller.StatusCondition;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.policystatus.DomainState.Kind;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A policy's status: what holds in its Clusters' domains, and the slips that would leave it without effect. */
final class PolicyStatus {
    private static final String VALID = "Valid";
    private static final String DRAINED = "Drained";

    private final JsonNode object;
    private final Instant now;
    private final ObjectNode status = Json.object();
    private final ArrayNode conditions = status.putArray("conditions");

    private PolicyStatus(JsonNode object, Instant now) {
        this.object = object;
        this.now = now;
        status.put("observedGeneration", object.at("/metadata/generation").asLong());
    }

    /** A PlacementPolicy shows all that holds for its Cluster, whichever policy asks for it. */
    static PolicyStatus ofPlacementPolicy(
            JsonNode object, Optional<ClusterContext> context, List<DomainState> states, Instant now) {
        PolicyStatus result = new PolicyStatus(object, now);
        PolicySource own = new PolicySource("", object.path("spec"));
        if (context.isEmpty()) {
            result.condition(
                    VALID,
                    false,
                    "ClusterNotFound",
                    "There is no Cluster " + Key.of(object) + ". Give a policy its Cluster's name and namespace.");
        } else {
            result.validate(own, context.get().cluster().domainNames(), "the Cluster does not publish. It publishes");
        }
        result.summarize(context.map(found -> found.policy().cordons()).orElseGet(own::cordons), states);
        for (DomainState state : states) {
            result.status
                    .withArrayProperty("domains")
                    .addObject()
                    .put("name", state.domain())
                    .put("state", state.kind().label())
                    .put("message", Text.printable(state.message()));
        }
        context.stream()
                .flatMap(found -> found.policy().sources().stream())
                .forEach(source -> result.status.withArrayProperty("sources").add(source.name()));
        return result;
    }

    /** A FleetPolicy shows its own cordons and drains, and the back-offs and outages of the Clusters that it selects. */
    static PolicyStatus ofFleetPolicy(FleetPolicy policy, Map<Cluster, List<DomainState>> selected, Instant now) {
        PolicyStatus result = new PolicyStatus(policy.object(), now);
        if (selected.isEmpty()) {
            result.condition(VALID, true, "NoClusters", "It selects no Cluster.");
        } else {
            result.validate(
                    policy.source(),
                    Cluster.domainNamesOf(selected.keySet()),
                    "no selected Cluster publishes. They publish");
        }
        List<Cordon> cordons = policy.source().cordons();
        Predicate<DomainState> shown = state -> !state.kind().isCordon()
                || cordons.stream()
                        .anyMatch(cordon -> cordon.drain()
                                && cordon.holdsAt(now)
                                && cordon.domain().equals(state.domain()));
        result.summarize(
                cordons,
                selected.values().stream().flatMap(List::stream).filter(shown).toList());
        result.status
                .put("selectedClusters", selected.size())
                .put("drainingClusters", clustersWith(selected, shown.and(state -> state.kind() == Kind.DRAINING)))
                .put("blockedClusters", clustersWith(selected, shown.and(state -> state.kind() == Kind.DRAIN_BLOCKED)));
        return result;
    }

    /** @param blind the Clusters whose pods should be looked after, and whose kubeconfig we may not read */
    PolicyStatus withoutAccessTo(List<Key> blind) {
        if (!blind.isEmpty()) {
            condition(
                    "PodsLookedAfter",
                    false,
                    "NoAccess",
                    "Pods are not looked after in an outage of "
                            + Text.list(
                                    blind.stream().sorted().map(Key::toString).toList())
                            + ", as the service may not get the kubeconfig Secret. Bind it the ClusterRole for workload clusters, or set outage.pods: Leave.");
        }
        return this;
    }

    ObjectNode toJson() {
        return status;
    }

    /** Returns whether the stored status differed. */
    boolean store(KubeApi api, Resource resource) {
        ObjectNode change = MergePatch.between(object.path("status"), status);
        if (!change.isEmpty()) {
            api.mergePatch(
                    resource.at(Key.of(object), "status"),
                    MergePatch.guarded(Json.object().set("status", change), object));
        }
        return !change.isEmpty();
    }

    private void validate(PolicySource source, List<String> published, String wording) {
        List<String> unknown = source.domainNames().stream()
                .filter(name -> !published.contains(name))
                .sorted()
                .toList();
        unknown.forEach(name -> status.withArrayProperty("unknownDomains").add(name));
        if (unknown.isEmpty()) {
            condition(VALID, true, VALID, "");
            return;
        }
        condition(
                VALID,
                false,
                "UnknownDomains",
                "spec.domains names " + String.join(", ", unknown) + ", which " + wording + " "
                        + (published.isEmpty() ? "no failure domains yet" : String.join(", ", published)) + ".");
    }

    /** Fills the printer columns, which can show only plain strings. */
    private void summarize(List<Cordon> cordons, List<DomainState> states) {
        List<Cordon> holding =
                cordons.stream().filter(cordon -> cordon.holdsAt(now)).toList();
        column("cordoned", holding.stream().filter(cordon -> !cordon.shift()).map(Cordon::domain));
        column("backedOff", domainsIn(Kind.BACKED_OFF, states));
        column("out", domainsIn(Kind.OUT, states));
        holding.stream()
                .flatMap(cordon -> cordon.until().stream())
                .min(Comparator.naturalOrder())
                .ifPresent(end -> status.put("until", end.toString()));
        List<DomainState> drains =
                states.stream().filter(state -> state.kind().isDrain()).toList();
        column(
                "drain",
                drains.stream()
                        .collect(Collectors.toMap(DomainState::domain, DomainState::workersLeft, Integer::sum))
                        .entrySet()
                        .stream()
                        .map(left ->
                                left.getKey() + (left.getValue() == 0 ? ": done" : ": " + left.getValue() + " left")));
        drains.stream()
                .map(DomainState::kind)
                .min(Comparator.naturalOrder())
                .ifPresent(least -> condition(
                        DRAINED,
                        least == Kind.DRAINED,
                        least.label(),
                        least == Kind.DRAINED ? "" : "zonewarden drain --dry-run lists the workers that are left."));
    }

    private void column(String field, Stream<String> values) {
        String text = values.distinct().sorted().collect(Collectors.joining(","));
        if (!text.isEmpty()) {
            status.put(field, Text.printable(text));
        }
    }

    private void condition(String type, boolean holds, String reason, String message) {
        conditions.add(new StatusCondition(type, holds, reason, message).on(object, now));
    }

    private static Stream<String> domainsIn(Kind kind, List<DomainState> states) {
        return states.stream().filter(state -> state.kind() == kind).map(DomainState::domain);
    }

    private static long clustersWith(Map<Cluster, List<DomainState>> selected, Predicate<DomainState> state) {
        return selected.values().stream()
                .filter(states -> states.stream().anyMatch(state))
                .count();
    }
}
