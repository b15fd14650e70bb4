package io.zonewarden.kube.certs;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.bouncycastle.asn1.x509.GeneralName;
import org.jboss.logging.Logger;

/**
 * Keeps the Secret renewed and the caBundles equal to it. Every replica does this, since none is ready before it has a
 * certificate. Each write is a compare-and-swap, and only what was stored is served, so one replica wins.
 */
final class SecretKeeper {
    /** Time for every API server to hear of a new caBundle. */
    static final Duration SETTLING = Duration.ofSeconds(10);

    private static final Logger LOG = Logger.getLogger(SecretKeeper.class);

    private final KubeApi api;
    private final Key key;
    private final List<GeneralName> hosts;
    private final Clock clock;
    private final Consumer<SelfIssued> user;
    private SelfIssued inUse = SelfIssued.NOTHING;
    private Instant publishedAt = Instant.MAX;

    SecretKeeper(KubeApi api, String namespace, List<GeneralName> hosts, Clock clock, Consumer<SelfIssued> user) {
        this.api = api;
        this.key = new Key(namespace, SecretFormat.NAME);
        this.hosts = hosts;
        this.clock = clock;
        this.user = user;
    }

    /** One pass over live objects. Returns whether a change of CA is waiting for time to pass. */
    boolean keep() {
        Registrations registrations;
        try {
            // Before the Secret: then a caBundle from a newer Secret than ours makes our write conflict.
            registrations = Registrations.read(api);
        } catch (RuntimeException e) {
            publishedAt = Instant.MAX;
            use(renewed());
            throw e;
        }
        use(renewed());
        Instant since = publishedAt;
        publishedAt = Instant.MAX;
        boolean wrote = registrations.publish(inUse.trusted());
        publishedAt = wrote || since.equals(Instant.MAX) ? clock.instant() : since;
        return inUse.rotating();
    }

    private SelfIssued renewed() {
        Optional<JsonNode> secret = api.get(Resource.SECRETS.at(key));
        JsonNode existing = secret.orElseGet(() -> SecretFormat.empty(key));
        SelfIssued stored = SecretFormat.read(existing, problem -> LOG.warnf("in Secret %s, %s", key, problem));
        boolean whole = stored.serving().isPresent() && !stored.trusted().isEmpty();
        if (!SecretFormat.isWritable(existing)) {
            if (!whole) {
                throw new UnusableCertificateException("Secret " + key
                        + " has the format of another release, and cannot be read; delete it, and a new one is issued");
            }
            return stored;
        }
        // What the API server trusts now carries a deleted or emptied Secret over to its new CA.
        SelfIssued start = whole || stored.authority().isPresent() ? stored : inUse.withoutAuthority();
        Instant now = clock.instant();
        boolean published = start.trusted().equals(inUse.trusted()) && !publishedAt.isAfter(now.minus(SETTLING));
        SelfIssued next = start.renew(hosts, published, now);
        if (!next.equals(stored)) {
            JsonNode wanted = SecretFormat.write(existing, next);
            if (secret.isPresent()) {
                api.update(Resource.SECRETS.at(key), wanted);
            } else {
                api.create(Resource.SECRETS, wanted);
            }
            LOG.infof("wrote Secret %s, whose CA is %s", key, next.authority().orElseThrow());
        }
        return next;
    }

    private void use(SelfIssued state) {
        if (!state.trusted().equals(inUse.trusted())) {
            publishedAt = Instant.MAX;
        }
        inUse = state;
        user.accept(state);
    }
}
