package io.zonewarden.platform.certs;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.config.InstallName;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.UnusableCertificateException;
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
 * certificate. Each write is a compare-and-swap, and only what was stored is served, so all replicas agree.
 */
final class CertificateSecretSync {
    /** Time for every API server to hear of a new caBundle. */
    static final Duration SETTLING = Duration.ofSeconds(10);

    private static final Logger LOG = Logger.getLogger(CertificateSecretSync.class);

    private final KubeApi api;
    private final Key key;
    private final InstallName name;
    private final List<GeneralName> hosts;
    private final Clock clock;
    private final Consumer<SelfIssuedCertificates> listener;
    private SelfIssuedCertificates inUse = SelfIssuedCertificates.NOTHING;
    private Instant publishedAt = Instant.MAX;

    CertificateSecretSync(
            KubeApi api,
            String namespace,
            InstallName name,
            List<GeneralName> hosts,
            Clock clock,
            Consumer<SelfIssuedCertificates> listener) {
        this.api = api;
        this.key = new Key(namespace, SecretFormat.NAME);
        this.name = name;
        this.hosts = hosts;
        this.clock = clock;
        this.listener = listener;
    }

    /** Reads and corrects the live objects. Returns whether a change of CA is under way, and so needs another sync. */
    boolean sync() {
        WebhookConfigurations configurations;
        try {
            // Read before the Secret, so that our write conflicts if a newer Secret's CA has been published since.
            configurations = WebhookConfigurations.read(api, name);
        } catch (RuntimeException e) {
            publishedAt = Instant.MAX;
            use(renewed());
            throw e;
        }
        use(renewed());
        Instant since = publishedAt;
        publishedAt = Instant.MAX;
        boolean wrote = configurations.publish(inUse.trusted());
        publishedAt = wrote || since.equals(Instant.MAX) ? clock.instant() : since;
        return inUse.rotating();
    }

    private SelfIssuedCertificates renewed() {
        Optional<JsonNode> secret = api.get(Resource.SECRETS.at(key));
        JsonNode existing = secret.orElseGet(() -> SecretFormat.empty(key));
        SelfIssuedCertificates stored =
                SecretFormat.read(existing, problem -> LOG.warnf("in Secret %s, %s", key, problem));
        boolean whole = stored.serving().isPresent() && !stored.trusted().isEmpty();
        if (!SecretFormat.isWritable(existing)) {
            if (!whole) {
                throw new UnusableCertificateException("Secret " + key
                        + " has the format of another release, and cannot be read; delete it, and a new one is issued");
            }
            return stored;
        }
        // If the Secret was deleted or emptied, keep the certificates in use until the new CA is trusted.
        SelfIssuedCertificates start = whole || stored.authority().isPresent() ? stored : inUse.withoutAuthority();
        Instant now = clock.instant();
        boolean published = start.trusted().equals(inUse.trusted()) && !publishedAt.isAfter(now.minus(SETTLING));
        SelfIssuedCertificates next = start.renew(hosts, published, now);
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

    private void use(SelfIssuedCertificates state) {
        if (!state.trusted().equals(inUse.trusted())) {
            publishedAt = Instant.MAX;
        }
        inUse = state;
        listener.accept(state);
    }
}
