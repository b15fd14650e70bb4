package io.zonewarden.resilience.health;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.LaunchFailure;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.capi.NodeStatus.State;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Machines and Nodes for tests. A member's domain is the first letter of its name. */
final class Fixtures {
    static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");
    static final String POOL = "MachineDeployment/md";
    static final Settings DEFAULTS = Settings.DEFAULT;

    private Fixtures() {}

    /** Minutes from {@link #NOW}. */
    static Instant at(long minutes) {
        return NOW.plus(Duration.ofMinutes(minutes));
    }

    static Machine member(String name, long created, State state, long since) {
        return member(name, created, new NodeStatus(state, at(since)), false, Optional.empty());
    }

    static Machine ready(String name) {
        return member(name, -600, State.READY, -595);
    }

    static Machine down(String name, long since) {
        return member(name, -600, State.NOT_READY, since);
    }

    static Machine pending(String name, long created) {
        return member(name, created, State.AWAITED, created);
    }

    static Machine failed(String name, long created) {
        return member(name, created, new NodeStatus(State.AWAITED, Instant.EPOCH), true, Optional.empty());
    }

    static Machine draining(String name, long since) {
        return member(name, -600, new NodeStatus(State.CORDONED, at(-595)), false, Optional.of(at(since)));
    }

    static ObjectNode node(String name, String ready) {
        return yaml("""
                apiVersion: v1
                kind: Node
                metadata: {name: %s}
                status:
                  conditions: [{type: Ready, status: "%s", lastTransitionTime: "%s"}]
                """, name, ready, Instant.now());
    }

    private static Machine member(
            String name, long created, NodeStatus node, boolean failed, Optional<Instant> deleted) {
        ObjectNode object = Capi.in(name.substring(0, 1), Capi.LATEST.worker(new Key("ns", "prod"), name, "md"));
        object.withObject("/metadata").put("creationTimestamp", at(created).toString());
        object.withObject("/spec/bootstrap").put("dataSecretName", "data");
        Machine machine = Machine.of(object);
        return machine.with(machine.zone(), machine.health().with(failed, node, deleted, LaunchFailure.NONE));
    }
}
