package io.zonewarden.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import io.zonewarden.policy.Cordon;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A change to one domain's entry in a policy. An end or a reason that it does not give stays as it is, so that running
 * a command again, to watch a drain, changes nothing.
 */
record CordonEdit(String domain, Action action, Optional<Instant> until, Optional<String> reason, Instant now) {
    private static final int ATTEMPTS = 10;
    private static final List<String> FIELDS = List.of("cordoned", "drain", "until", "reason");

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
        if (action == Action.UNCORDON || cordonIn(entry).isEmpty()) {
            entry.remove(FIELDS);
        }
        if (action != Action.UNCORDON) {
            // A drain is a cordon too, but an older replica knows only this field.
            entry.put("cordoned", true);
            until.ifPresent(end -> entry.put("until", end.toString()));
            reason.ifPresent(text -> entry.put("reason", text));
        }
        if (action == Action.DRAIN) {
            entry.put("drain", true);
        }
        if (entry.size() == 1) {
            domains.remove(index);
        }
        return new Outcome(!domains.equals(before), cordonIn(entry));
    }

    private Optional<Cordon> cordonIn(JsonNode entry) {
        return Cordon.of(entry, "").filter(cordon -> cordon.holdsAt(now));
    }
}
