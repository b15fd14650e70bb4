package io.zonewarden.cli.common;

import io.zonewarden.platform.controller.LeaderLease;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Consumer;

/** Tells the user of a command that the service has no leader, since its output would otherwise mislead. */
public final class LeaderNotice {
    private LeaderNotice() {}

    /**
     * Whether a replica leads; empty if that cannot be told.
     *
     * @param consequence what the lack of a leader means for this command
     */
    public static Optional<Boolean> check(
            KubeApi api, String serviceNamespace, String consequence, Consumer<String> warnings) {
        try {
            LeaderLease.State lease = LeaderLease.anywhere(api, serviceNamespace, Clock.systemUTC());
            if (!lease.held()) {
                warnings.accept("the service has no leader (" + lease.detail() + "), so " + consequence
                        + "; run zonewarden doctor");
            }
            return Optional.of(lease.held());
        } catch (ApiException e) {
            warnings.accept("cannot tell whether the service has a leader"
                    + (e.isForbidden() ? ", as you may not read its Lease" : ": " + e.getMessage()));
            return Optional.empty();
        }
    }
}
