package io.zonewarden.cli.withdraw;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.controller.LeaderLease;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.kube.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds what is left of a service that should have been switched off, whatever its name and namespace. */
public record RunningService(KubeApi api) {
    private static final int POLL_MILLIS = 500;
    private static final int TAKE_OVER_SECONDS = 5;
    private static final int MAX_LEASE_SECONDS = 15;

    /** The registrations with a webhook of ours, as kubectl names them. Those that fail closed would outlive us. */
    public List<String> registrations() {
        List<String> found = new ArrayList<>();
        for (String kind : List.of("mutatingwebhookconfiguration", "validatingwebhookconfiguration")) {
            api.forEach(new Resource("admissionregistration.k8s.io", "v1", kind + "s"), Selection.ALL, object -> {
                if (object.path("webhooks")
                        .valueStream()
                        .anyMatch(webhook -> Json.text(webhook, "name").endsWith(".zonewarden.io"))) {
                    found.add(kind + "/" + Key.of(object).name());
                }
            });
        }
        return found;
    }

    /**
     * The namespace of a service whose Lease is renewed or changes hands. A held Lease proves nothing, since a replica
     * that is killed or loses its permissions cannot release it. So this watches until another would have taken over.
     */
    public Optional<String> running() {
        List<JsonNode> before = leases();
        int seconds =
                before.stream().mapToInt(RunningService::secondsToWatch).max().orElse(0);
        for (int waited = 0; waited < seconds * 1000; waited += POLL_MILLIS) {
            Threads.sleep(POLL_MILLIS);
            for (JsonNode lease : leases()) {
                if (isHeld(lease) && !before.contains(lease)) {
                    return Optional.of(Key.of(lease).namespace());
                }
            }
        }
        return Optional.empty();
    }

    private List<JsonNode> leases() {
        return api.list(LeaderLease.LEASES, Selection.ALL.named(LeaderLease.NAME), lease -> lease);
    }

    private static int secondsToWatch(JsonNode lease) {
        int duration = Math.min(lease.at("/spec/leaseDurationSeconds").asInt(), MAX_LEASE_SECONDS);
        return TAKE_OVER_SECONDS + (isHeld(lease) ? duration : 0);
    }

    private static boolean isHeld(JsonNode lease) {
        return !Json.text(lease.at("/spec/holderIdentity")).isEmpty();
    }
}
