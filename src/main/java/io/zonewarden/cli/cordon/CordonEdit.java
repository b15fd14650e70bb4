package io.zonewarden.cli.cordon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.policy.PolicySource;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A change to one domain's entry in a policy. An end or a reason that it does not give stays as it is, so that running
 * a command again, to watch a drain, changes nothing.
 */
record CordonEdit(String domain, Action action, Optional<Instant> until, Optional<String> reason, Instant now) {
    private static final int ATTEMPTS = 10;
    private static final List<String> FIELDS = List.of(
            "cordoned",
            "drain",
            "until",
            "reason",
            "drainUntil",
            "drainReason",
            "shift",
            "shiftUntil",
            "shiftReason",
            "drill");

    enum Action {
        CORDON,
        DRAIN,
        SHIFT,
        DRILL,
        /** Lifts a drill, and leaves what anybody else has set meanwhile. */
        END_DRILL,
        UNCORDON
    }

    /** @param cordon what the policy asks for afterwards */
    record Outcome(boolean changed, Optional<Cordon> cordon) {}

    static CordonEdit lifting(String domain) {
        return new CordonEdit(domain, Action.UNCORDON, Optional.empty(), Optional.empty(), Instant.now());
    }

    /**
     * Changes the stored policy by compare-and-swap.
     *
     * @param blank the policy to start from where none is stored
     * @param spent whether the changed policy is better deleted
     */
    Outcome store(KubeApi api, Resource resource, ObjectNode blank, Predicate<JsonNode> spent) {
        Resource.Target target = resource.at(Key.of(blank));
        for (int attempt = 1; ; attempt++) {
            Optional<JsonNode> stored = api.get(target);
            ObjectNode policy = stored.orElse(blank).deepCopy();
            Outcome outcome = applyTo(policy.withArray("/spec/domains"));
            if (!outcome.changed()) {
                return outcome;
            }
            try {
                if (stored.isEmpty()) {
                    api.create(resource, policy);
                } else if (spent.test(policy)) {
                    JsonNode metadata = policy.path("metadata");
                    api.delete(target, Json.text(metadata, "uid"), Json.text(metadata, "resourceVersion"));
                } else {
                    api.update(target, policy);
                }
                return outcome;
            } catch (ApiException e) {
                if (!e.isConflict() || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** The Cluster as it would be with this cordon or drain. */
    ClusterState supposedIn(ClusterState state) {
        ObjectNode spec = Json.object();
        applyTo(spec.putArray("domains"));
        PlacementPolicy policy = state.policy().with(List.of(new PolicySource("this command", spec)), now);
        return state.with(state.context().supposing(state.cluster(), policy, state.now()));
    }

    /** Fails if it would close the last domain that works in a Cluster, and leave open one that is out. */
    void requireWorkingDomain(List<ClusterState> states) {
        List<String> stranded = new ArrayList<>();
        for (ClusterState state : states) {
            Set<String> out = DomainHealth.of(state).unfit().keySet();
            List<String> open = new ArrayList<>(state.cluster().domainNames());
            open.removeIf(name -> state.policy().domain(name).cordoned());
            if (open.remove(domain) && !out.contains(domain) && !open.isEmpty() && out.containsAll(open)) {
                stranded.add(state.cluster().key() + " (out: " + String.join(", ", open) + ")");
            }
        }
        if (!stranded.isEmpty()) {
            throw new CommandFailure("nothing was changed, as " + domain + " is the last open domain that works in "
                    + Text.list(stranded)
                    + "; uncordon another, wait until the outage is over, or leave that Cluster out");
        }
    }

    Outcome applyTo(ArrayNode domains) {
        JsonNode before = domains.deepCopy();
        int index = 0;
        while (index < domains.size() && !Json.text(domains.get(index), "name").equals(domain)) {
            index++;
        }
        if (index == domains.size()) {
            domains.addObject().put("name", domain);
        }
        ObjectNode entry = (ObjectNode) domains.get(index);
        if (action == Action.UNCORDON) {
            entry.remove(FIELDS);
        } else if (action == Action.END_DRILL) {
            endDrill(entry);
        } else {
            close(entry);
        }
        if (entry.size() == 1) {
            domains.remove(index);
        }
        return new Outcome(
                !domains.equals(before),
                Cordon.allIn(entry, "").stream().filter(this::holds).findFirst());
    }

    /** Each command sets the terms of its own kind, so that none cuts another short. */
    private void close(ObjectNode entry) {
        Map<Cordon.Kind, Cordon> standing = new EnumMap<>(Cordon.Kind.class);
        for (Cordon.Kind kind : Cordon.Kind.values()) {
            Cordon.in(entry, "", kind).filter(this::holds).ifPresent(cordon -> standing.put(kind, cordon));
        }
        Cordon.Kind kind = switch (action) {
            case DRAIN -> Cordon.Kind.DRAIN;
            case SHIFT, DRILL -> Cordon.Kind.SHIFT;
            default -> Cordon.Kind.CORDON;
        };
        // A shift is an emergency, and does not take over the end of planned work, or of a drill.
        Optional<Cordon> inherited = kind == Cordon.Kind.SHIFT
                ? Optional.ofNullable(standing.get(kind)).filter(shift -> action == Action.DRILL || !entry.has("drill"))
                : Stream.of(kind, Cordon.Kind.DRAIN, Cordon.Kind.CORDON)
                        .map(standing::get)
                        .filter(Objects::nonNull)
                        .findFirst();
        standing.put(
                kind,
                new Cordon(
                        domain,
                        "",
                        kind,
                        until.or(() -> inherited.flatMap(Cordon::until)),
                        reason.or(() -> inherited.map(Cordon::reason)).orElse("")));
        ObjectNode wanted = fields(standing.values());
        if (action == Action.DRILL
                || (entry.has("drill") && kind != Cordon.Kind.SHIFT && standing.containsKey(Cordon.Kind.SHIFT))) {
            wanted.put("drill", true);
        }
        if (!Cordon.allIn(wanted, "").equals(Cordon.allIn(entry, "")) || wanted.has("drill") != entry.has("drill")) {
            entry.remove(FIELDS).setAll(wanted);
        }
    }

    /** The longest gives {@code until} and {@code reason}. A plain cordon that ends before another adds nothing. */
    private ObjectNode fields(Collection<Cordon> strongestFirst) {
        Cordon longest = strongestFirst.stream()
                .reduce((stronger, weaker) -> stronger.outlasts(weaker) ? stronger : weaker)
                .orElseThrow();
        ObjectNode entry = Json.object().put("name", domain);
        if (longest.kind() == Cordon.Kind.CORDON) {
            entry.put("cordoned", true);
        }
        longest.until().ifPresent(end -> entry.put("until", end.toString()));
        if (!longest.reason().isEmpty()) {
            entry.put("reason", longest.reason());
        }
        for (Cordon own : strongestFirst) {
            String field = own.kind().field();
            if (own.kind() != Cordon.Kind.CORDON) {
                entry.put(field, true);
                if (longest.outlasts(own)) {
                    entry.put(field + "Until", own.until().orElseThrow().toString());
                }
                if (!own.reason().equals(longest.reason())) {
                    entry.put(field + "Reason", own.reason());
                }
            }
        }
        return entry;
    }

    private static void endDrill(ObjectNode entry) {
        if (entry.has("drill")) {
            entry.remove(
                    Cordon.allIn(entry, "").stream().allMatch(Cordon::shift)
                            ? FIELDS
                            : List.of("drill", "shift", "shiftUntil", "shiftReason"));
        }
    }

    private boolean holds(Cordon cordon) {
        return cordon.holdsAt(now);
    }
}
