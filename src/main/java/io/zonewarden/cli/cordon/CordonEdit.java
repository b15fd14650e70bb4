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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A change to one domain's entry in a policy. An end or a reason that it does not give stays as it is, so that running
 * a command again, to watch a drain, changes nothing.
 */
record CordonEdit(String domain, Action action, Optional<Instant> until, Optional<String> reason, Instant now) {
    private static final int ATTEMPTS = 10;
    private static final List<String> FIELDS =
            List.of("cordoned", "drain", "until", "reason", "drainUntil", "drainReason");

    enum Action {
        CORDON,
        DRAIN,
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
        PlacementPolicy policy = state.policy().with(List.of(new PolicySource("this drain", spec)), now);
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

    /** Each command sets the terms of its own kind, so that neither cuts the other short. */
    private void close(ObjectNode entry) {
        Optional<Cordon> cordon = Cordon.cordonIn(entry, "").filter(this::holds);
        Optional<Cordon> drain = Cordon.drainIn(entry, "").filter(this::holds);
        ObjectNode wanted = action == Action.DRAIN
                ? fields(cordon, Optional.of(withOurTerms(drain.or(() -> cordon))))
                : fields(Optional.of(withOurTerms(cordon.or(() -> drain))), drain);
        if (!Cordon.allIn(wanted, "").equals(Cordon.allIn(entry, ""))) {
            entry.remove(FIELDS).setAll(wanted);
        }
    }

    private Cordon withOurTerms(Optional<Cordon> standing) {
        return new Cordon(
                domain,
                "",
                action == Action.DRAIN,
                until.or(() -> standing.flatMap(Cordon::until)),
                reason.or(() -> standing.map(Cordon::reason)).orElse(""));
    }

    /** A drain is a cordon too, so a cordon that ends before it adds nothing. */
    private ObjectNode fields(Optional<Cordon> cordon, Optional<Cordon> drain) {
        boolean drainIsLongest =
                drain.isPresent() && (cordon.isEmpty() || drain.get().outlasts(cordon.get()));
        Cordon longest = drainIsLongest ? drain.get() : cordon.orElseThrow();
        ObjectNode entry = Json.object().put("name", domain);
        if (!longest.drain()) {
            entry.put("cordoned", true);
        }
        longest.until().ifPresent(end -> entry.put("until", end.toString()));
        if (!longest.reason().isEmpty()) {
            entry.put("reason", longest.reason());
        }
        drain.ifPresent(own -> {
            entry.put("drain", true);
            if (longest.outlasts(own)) {
                entry.put("drainUntil", own.until().orElseThrow().toString());
            }
            if (!own.reason().equals(longest.reason())) {
                entry.put("drainReason", own.reason());
            }
        });
        return entry;
    }

    private boolean holds(Cordon cordon) {
        return cordon.holdsAt(now);
    }
}
