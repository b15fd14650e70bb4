package io.zonewarden.cluster.policy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.controller.SizeLimit;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A Cluster's effective policy, with every default filled in.
 *
 * @param cordons those that hold, drains and shifts included
 * @param sources the policy objects that it was made of, the one that wins first
 */
public record PlacementPolicy(
        Optional<Mode> mode,
        Map<String, Domain> domains,
        boolean balancedScaleDown,
        boolean rebalance,
        Duration rebalanceInterval,
        OutageSpec outage,
        ControlPlane controlPlane,
        Surge surge,
        List<Cordon> cordons,
        List<PolicySource> sources) {

    public static final Resource RESOURCE = new Resource("zonewarden.io", "v1alpha1", "placementpolicies");
    /** These hold for a FleetPolicy too. */
    public static final SizeLimit SPEC_LIMIT = new SizeLimit("/spec", 96);

    public static final SizeLimit STATUS_LIMIT = new SizeLimit("/status", 160);

    /** What holds for a Cluster without a policy. */
    public static final PlacementPolicy NONE = new PolicyMerge(List.of(), Instant.MIN).effective();

    /**
     * Weight and cap apply to workers; a cordon to every Machine.
     *
     * @param drain its workers are moved out; it is then cordoned too
     */
    public record Domain(int weight, int maxMachines, boolean cordoned, boolean drain) {
        public static final Domain UNLISTED = new Domain(1, Integer.MAX_VALUE, false, false);
    }

    /**
     * What to do about a domain that is out.
     *
     * @param after how long it must be out before we act, and back before we undo that
     * @param maxDetached a number, or with {@code percent} a share of the Cluster's desired workers
     */
    public record OutageSpec(
            Action action,
            Duration after,
            Duration keepFor,
            int maxDetached,
            boolean percent,
            boolean leavesPods,
            Fence fence) {
        public enum Action {
            REPORT,
            HOLD,
            REPLACE
        }

        /** When a pod that waits on a dead Node may start elsewhere. */
        public enum Fence {
            SAFE,
            ALWAYS,
            NEVER
        }

        public boolean movesPods() {
            return holds() && !leavesPods;
        }

        public boolean holds() {
            return action != Action.REPORT;
        }

        public boolean replaces() {
            return action == Action.REPLACE;
        }

        /** A share is rounded up. */
        public int maxDetachedOf(int desiredWorkers) {
            return percent ? (int) Math.ceil(desiredWorkers * (double) maxDetached / 100) : maxDetached;
        }
    }

    /**
     * Moves that create the replacement first.
     *
     * @param forRebalancing the strategy is Surge. Drains always are
     */
    public record Surge(boolean forRebalancing, int maxConcurrent, boolean includeUnassigned) {}

    /** What holds for a Cluster that has this PlacementPolicy and no other policy, before any cordon has ended. */
    public static PlacementPolicy of(JsonNode object) {
        return new PolicyMerge(
                        List.of(new PolicySource("PlacementPolicy " + Key.of(object), object.path("spec"))),
                        Instant.MIN)
                .effective();
    }

    /** Each does all that those before it do. */
    public enum ControlPlane {
        KEEP,
        /** Under Replace, where the policy says nothing: a new member is kept out of a domain that is out. */
        AVOID_OUTAGES,
        STEER,
        BALANCE
    }

    public boolean steersControlPlane() {
        return controlPlane.compareTo(ControlPlane.STEER) >= 0;
    }

    public Optional<Cordon> shiftOf(String domain) {
        return cordonsOf(domain).stream().filter(Cordon::shift).findFirst();
    }

    /** Its shift is a drill's. */
    public boolean drills(String domain) {
        return shiftOf(domain).stream()
                .flatMap(
                        shift -> sources.stream().filter(source -> source.name().equals(shift.source())))
                .flatMap(source -> source.spec().path("domains").valueStream())
                .anyMatch(entry -> Json.text(entry, "name").equals(domain)
                        && entry.path("drill").booleanValue());
    }

    public Domain domain(String name) {
        return domains.getOrDefault(name, Domain.UNLISTED);
    }

    public List<Cordon> cordonsOf(String domain) {
        return cordons.stream().filter(cordon -> cordon.domain().equals(domain)).toList();
    }

    /** Each field that a policy states, from the policy that wins it. Cordons are apart, as they add up. */
    public List<PolicySource.Setting> settings() {
        Map<String, PolicySource.Setting> byField = new TreeMap<>();
        sources.forEach(source -> source.settings().forEach(setting -> byField.putIfAbsent(setting.field(), setting)));
        return List.copyOf(byField.values());
    }

    /** The policies that cordon these domains or, where none does, cap them, as a message would name them. */
    public String closers(Collection<String> closed) {
        List<String> names = closed.stream()
                .flatMap(name -> domain(name).cordoned()
                        ? cordonsOf(name).stream()
                                .filter(cordon -> !cordon.shift())
                                .map(Cordon::source)
                        : settings().stream()
                                .filter(setting -> setting.field().equals(PolicySource.fieldOf(name, "maxMachines")))
                                .map(PolicySource.Setting::source))
                .distinct()
                .toList();
        return names.isEmpty() ? "the policy" : String.join(" with ", names);
    }

    /** As it would be at another time, with more policies, which lose to all others. */
    public PlacementPolicy with(List<PolicySource> more, Instant now) {
        return new PolicyMerge(Stream.concat(sources.stream(), more.stream()).toList(), now).effective();
    }

    public Mode modeOr(Mode fallback) {
        return mode.orElse(fallback);
    }
}
