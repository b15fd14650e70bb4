package io.zonewarden.webhook.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** The API server's minor version, followed through upgrades. It is latest while it is not known. */
final class ClusterVersion implements Supplier<StandardVersion> {
    private static final Logger LOG = Logger.getLogger(ClusterVersion.class);
    private static final long POLL_MILLIS = 10_000;
    private static final long RETRY_MILLIS = 500;

    private final Supplier<Optional<JsonNode>> versionInfo;
    private volatile StandardVersion version = StandardVersion.LATEST;
    private volatile boolean answered;

    /** @param versionInfo reads {@code /version}, and may block */
    ClusterVersion(Supplier<Optional<JsonNode>> versionInfo) {
        this.versionInfo = versionInfo;
    }

    @Override
    public StandardVersion get() {
        return version;
    }

    /** Whether the API server has answered, even with a refusal: that must not keep every replica unready. */
    boolean answered() {
        return answered;
    }

    /** Returns when interrupted. */
    void follow() {
        while (!Thread.currentThread().isInterrupted()) {
            refresh();
            Threads.sleep(answered ? POLL_MILLIS : RETRY_MILLIS);
        }
    }

    void refresh() {
        try {
            Optional<StandardVersion> found = versionInfo.get().flatMap(ClusterVersion::parse);
            if (found.isPresent() && !found.get().equals(version)) {
                version = found.get();
                LOG.infof("pod security's latest is the API server's version, %s", version);
            }
            answered = true;
        } catch (ApiException e) {
            if (!answered && !e.isTransient()) {
                LOG.warnf("pod security's latest is our newest version until we may get /version: %s", e.getMessage());
                answered = true;
            }
        }
    }

    /** An API server that emulates an older version applies that version's checks. Some clouds write "33+". */
    private static Optional<StandardVersion> parse(JsonNode info) {
        String emulated = Json.text(info, "emulationMinor");
        String minor = emulated.isEmpty() ? Json.text(info, "minor") : emulated;
        return StandardVersion.parse("v1." + minor.replaceFirst("\\D.*", ""));
    }
}
