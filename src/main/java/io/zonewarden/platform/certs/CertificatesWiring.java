package io.zonewarden.platform.certs;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.tls.runtime.KeyStoreAndKeyCertOptions;
import io.quarkus.tls.runtime.KeyStoreProvider;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.smallrye.common.annotation.Identifier;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import io.zonewarden.platform.certs.CertificateFiles.Source;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.InstallName;
import io.zonewarden.platform.config.RunMode;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;

/** Gives the webhook listener its certificate: from files, from our Secret, or the demo's. */
@Singleton
class CertificatesWiring {
    private static final Logger LOG = Logger.getLogger(RegistrationWatch.class);

    private final ServingKeys keys = new ServingKeys();

    @Produces
    @Singleton
    @Unremovable
    @Identifier("webhook")
    KeyStoreProvider webhookKeys() {
        return vertx -> new KeyStoreAndKeyCertOptions(null, KeyCertOptions.wrap(keys));
    }

    @Produces
    @Singleton
    CertificateSettings settings(Environment environment) {
        return CertificateSettings.from(RunMode.current() == RunMode.DEMO ? new Environment(Map.of()) : environment);
    }

    @Produces
    @Singleton
    CertificateFiles files(Manager manager, MeterRegistry registry, Clock clock) {
        CertificateFiles files = new CertificateFiles(registry, clock);
        manager.every(Duration.ofSeconds(1), files::reload);
        return files;
    }

    @Produces
    @Singleton
    @Unremovable
    DemoCertificate demoCertificate(Clock clock) {
        return new DemoCertificate(clock.instant());
    }

    /** Set here because Quarkus fixes its own client-auth setting at build time. */
    @Produces
    @Singleton
    @Unremovable
    HttpServerOptionsCustomizer clientCertificates(CertificateSettings settings, CertificateFiles files) {
        Optional<ClientTrust> trust = settings.clientAuthority().map(file -> files.trust(file, settings.clientNames()));
        return new HttpServerOptionsCustomizer() {
            @Override
            public void customizeHttpsServer(HttpServerOptions options) {
                trust.ifPresent(clients ->
                        options.setClientAuth(ClientAuth.REQUIRED).setTrustOptions(TrustOptions.wrap(clients)));
            }
        };
    }

    @Produces
    @Singleton
    @Readiness
    HealthCheck certificate() {
        return () -> HealthCheckResponse.named("certificate")
                .status(keys.current().isPresent())
                .build();
    }

    void start(
            @Observes StartupEvent event,
            CertificateSettings settings,
            CertificateFiles files,
            Provider<DemoCertificate> demo,
            Manager manager,
            Environment environment,
            MeterRegistry registry,
            Clock clock) {
        if (RunMode.current() == RunMode.DEMO) {
            keys.use(demo.get().serving());
            return;
        }
        InstallName name = InstallName.from(environment);
        List<Cache<JsonNode>> registrations = WebhookConfigurations.KINDS.stream()
                .map(kind -> watchRegistration(kind, name, manager, registry, clock))
                .toList();
        if (settings.folder().isPresent()) {
            files.serve(settings.folder().get(), keys);
            settings.authority()
                    .ifPresent(file -> startWokenBy(registrations, publisher(file, files, name, manager, registry)));
        } else {
            startWokenBy(registrations, issuer(name, manager, environment, registry, clock));
        }
    }

    /** One watch for each kind serves both the report and whatever keeps the caBundle. */
    private Cache<JsonNode> watchRegistration(
            Resource kind, InstallName name, Manager manager, MeterRegistry registry, Clock clock) {
        Key key = Key.clusterScoped(name.value());
        Cache<JsonNode> cache =
                manager.informOptionally(List.of(kind), Selection.ALL.named(key.name()), new Cache<>(object -> object));
        RegistrationWatch watch = new RegistrationWatch(kind.plural() + "/" + key, registry, LOG::warn, LOG::info);
        manager.every(Duration.ofSeconds(1), () -> {
            // A stale view has its own warning and alert.
            if (cache.fresh()) {
                watch.observe(
                        cache.get(key).map(WebhookTrust::allOf).orElse(List.of()),
                        keys.current().map(CertifiedKey::chain).orElse(List.of()),
                        clock.instant());
            }
        });
        return cache;
    }

    private CertificateSyncLoop issuer(
            InstallName name, Manager manager, Environment environment, MeterRegistry registry, Clock clock) {
        String namespace = manager.namespace();
        CertificateStatus status = new CertificateStatus("webhook", registry);
        CertificateSecretSync secret = new CertificateSecretSync(
                manager.api(), namespace, name, SubjectAltNames.wanted(namespace, environment), clock, state -> {
                    CertifiedKey serving = state.serving().orElseThrow();
                    keys.use(serving);
                    status.using(serving.chain());
                });
        CertificateSyncLoop loop = new CertificateSyncLoop(secret::sync, status);
        Cache<String> versions = new Cache<>(object -> Json.text(object.path("metadata"), "resourceVersion"));
        versions.listen((key, before, after) -> loop.wake());
        manager.informOptionally(
                List.of(Resource.SECRETS),
                Selection.in(namespace).named(SecretFormat.NAME).onlyMetadata(),
                versions);
        return loop;
    }

    /** Only the leader writes: a new file reaches each replica at another time, and they would undo each other. */
    private static CertificateSyncLoop publisher(
            Source file, CertificateFiles files, InstallName name, Manager manager, MeterRegistry registry) {
        AtomicReference<List<X509Certificate>> authorities = new AtomicReference<>(List.of());
        CertificateSyncLoop loop = new CertificateSyncLoop(
                () -> {
                    boolean leading = manager.reconciling();
                    if (leading) {
                        WebhookConfigurations.read(manager.api(), name)
                                .publish(Objects.requireNonNull(authorities.get()));
                    }
                    return !leading;
                },
                new CertificateStatus("ca-bundle", registry));
        files.authorities(file, loaded -> {
            authorities.set(loaded);
            loop.wake();
        });
        return loop;
    }

    private static void startWokenBy(List<Cache<JsonNode>> caches, CertificateSyncLoop loop) {
        caches.forEach(cache -> cache.listen((key, before, after) -> loop.wake()));
        loop.start();
    }
}
