package io.zonewarden.kube.certs;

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
import io.zonewarden.config.Environment;
import io.zonewarden.config.RunMode;
import io.zonewarden.json.Json;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Resource;
import io.zonewarden.kube.Selection;
import io.zonewarden.kube.certs.CertificateFiles.Source;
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

/** Gives the webhook listener its certificate: from files, from our Secret, or the demo's. */
@Singleton
class CertificatesWiring {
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

    /** Quarkus's own client-auth setting is fixed when it is built. */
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
        } else if (settings.folder().isPresent()) {
            files.serve(settings.folder().get(), keys);
            settings.authority().ifPresent(file -> publish(file, files, manager, registry));
        } else {
            issue(manager, environment, registry, clock);
        }
    }

    private void issue(Manager manager, Environment environment, MeterRegistry registry, Clock clock) {
        String namespace = manager.namespace();
        CertificateStatus status = new CertificateStatus("webhook", registry);
        SecretKeeper keeper =
                new SecretKeeper(manager.api(), namespace, Hosts.wanted(namespace, environment), clock, state -> {
                    Identity serving = state.serving().orElseThrow();
                    keys.use(serving);
                    status.using(serving.chain());
                });
        Upkeep upkeep = new Upkeep(keeper::keep, status);
        wakeOnChange(upkeep, manager, Resource.SECRETS, Selection.in(namespace).named(SecretFormat.NAME));
        followRegistrations(upkeep, manager);
    }

    /** Only the leader writes: a new file reaches each replica at another time, and they would undo each other. */
    private static void publish(Source file, CertificateFiles files, Manager manager, MeterRegistry registry) {
        AtomicReference<List<X509Certificate>> authorities = new AtomicReference<>(List.of());
        Upkeep upkeep = new Upkeep(
                () -> {
                    boolean leading = manager.reconciling();
                    if (leading) {
                        Registrations.read(manager.api()).publish(Objects.requireNonNull(authorities.get()));
                    }
                    return !leading;
                },
                new CertificateStatus("ca-bundle", registry));
        files.authorities(file, loaded -> {
            authorities.set(loaded);
            upkeep.wake();
        });
        followRegistrations(upkeep, manager);
    }

    private static void followRegistrations(Upkeep upkeep, Manager manager) {
        for (Resource kind : Registrations.KINDS) {
            wakeOnChange(upkeep, manager, kind, Selection.ALL.named(Registrations.KEY.name()));
        }
        upkeep.start();
    }

    private static void wakeOnChange(Upkeep upkeep, Manager manager, Resource kind, Selection selection) {
        Cache<String> versions = new Cache<>(object -> Json.text(object.path("metadata"), "resourceVersion"));
        versions.listen((key, before, after) -> upkeep.wake());
        manager.informOptionally(List.of(kind), selection.onlyMetadata(), versions);
    }
}
