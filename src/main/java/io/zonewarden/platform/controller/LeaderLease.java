package io.zonewarden.platform.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.kube.Threads;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The leader's Lease, as a command sees it from outside.
 *
 * @param holder "" once its last holder has released it
 */
public record LeaderLease(Key key, String holder, Instant renewed, Duration duration) {
    public static final String NAME = "zonewarden-leader";
    public static final Resource LEASES = new Resource("coordination.k8s.io", "v1", "leases");

    /** Time enough for a leader to renew, and for another replica to take a Lease that was released. */
    private static final int POLLS = 10;

    private static final long POLL_MILLIS = 500;

    /** @param detail who leads, or why nobody is taken to */
    public record State(boolean held, String detail) {}

    static LeaderLease of(JsonNode lease) {
        JsonNode spec = lease.path("spec");
        long seconds = spec.path("leaseDurationSeconds").asLong();
        return new LeaderLease(
                Key.of(lease),
                // fabric8 releases a Lease by cutting it to one second, and leaves the holder's name in it.
                seconds > 1 ? Json.text(spec, "holderIdentity") : "",
                Json.instant(spec.path("renewTime")).orElse(Instant.EPOCH),
                Duration.ofSeconds(seconds));
    }

    /** The first replica to run creates the Lease, which may be minutes after the Deployment was applied. */
    public static Optional<Instant> firstStart(KubeApi api, String namespace) {
        return api.get(LEASES.at(new Key(namespace, NAME)))
                .flatMap(lease -> Json.instant(lease.at("/metadata/creationTimestamp")));
    }

    public static State in(KubeApi api, String namespace, Clock clock) {
        return observe(() -> read(api, namespace), clock, LeaderLease::pause)
                .orElseGet(() -> new State(false, "there is no Lease " + new Key(namespace, NAME)));
    }

    /** For a command that may not have been told the service's namespace. */
    public static State anywhere(KubeApi api, String likelyNamespace, Clock clock) {
        try {
            return observe(
                            () -> api.list(LEASES, Selection.ALL.named(NAME), LeaderLease::of),
                            clock,
                            LeaderLease::pause)
                    .orElseGet(() -> new State(false, "no namespace has a Lease " + NAME));
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            return in(api, likelyNamespace, clock);
        }
    }

    /**
     * Empty if there is no Lease. Our clock may differ from the leader's, so one that looks expired is watched for a
     * renewal before it is believed.
     */
    static Optional<State> observe(Supplier<List<LeaderLease>> read, Clock clock, Runnable pause) {
        List<LeaderLease> first = read.get();
        List<LeaderLease> leases = first;
        for (int poll = 0; !leases.isEmpty(); poll++) {
            for (LeaderLease lease : leases) {
                if (!lease.holder.isEmpty() && (lease.isRecent(clock.instant()) || !first.contains(lease))) {
                    return Optional.of(new State(true, lease.replica() + " holds the Lease " + lease.key));
                }
            }
            if (poll == POLLS) {
                return Optional.of(new State(false, leases.get(0).vacancy()));
            }
            pause.run();
            leases = read.get();
        }
        return Optional.empty();
    }

    private static List<LeaderLease> read(KubeApi api, String namespace) {
        return api.get(LEASES.at(new Key(namespace, NAME))).map(LeaderLease::of).stream()
                .toList();
    }

    private static void pause() {
        Threads.sleep(POLL_MILLIS);
    }

    private boolean isRecent(Instant now) {
        return Duration.between(renewed, now).abs().compareTo(duration) < 0;
    }

    /** An identity is the pod's name and a random suffix. */
    private String replica() {
        return holder.split("_", 2)[0];
    }

    private String vacancy() {
        return "the Lease " + key + " was " + (holder.isEmpty() ? "released" : "last renewed") + " at "
                + renewed.truncatedTo(ChronoUnit.SECONDS);
    }
}
