package io.zonewarden.scheduler;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Vertx;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.platform.certs.CertificateFiles;
import io.zonewarden.platform.certs.ServingKeys;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.RunMode;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;

/** Opens the extender's listener. It shares no route with the webhooks, which workload clusters must not reach. */
@Singleton
class SchedulerWiring {
    private static final Logger LOG = Logger.getLogger(SchedulerWiring.class);
    /** Above Go's 90, so that the scheduler is the one to close an idle connection. */
    private static final int IDLE_SECONDS = 120;

    void start(
            @Observes StartupEvent event,
            Environment environment,
            Vertx vertx,
            CertificateFiles files,
            CachedClusters clusters,
            MeterRegistry registry,
            Clock clock) {
        Config quarkus = ConfigProvider.getConfig();
        Set<Integer> otherPorts = new HashSet<>(List.of(
                quarkus.getValue("quarkus.http.ssl-port", Integer.class),
                quarkus.getValue("quarkus.management.port", Integer.class)));
        Optional<SchedulerSettings> settings =
                RunMode.current() == RunMode.DEMO ? Optional.empty() : SchedulerSettings.from(environment, otherPorts);
        settings.ifPresent(found -> listen(
                vertx,
                options(found, files).setHost(quarkus.getValue("quarkus.http.host", String.class)),
                new RequestWiring(
                        vertx,
                        new Extender(clusters),
                        new CallMetrics(registry, clusters.clusterApi().clusters(), clock))));
    }

    private static HttpServerOptions options(SchedulerSettings settings, CertificateFiles files) {
        ServingKeys keys = new ServingKeys();
        files.serve(settings.certificate(), keys);
        return new HttpServerOptions()
                .setPort(settings.port())
                .setSsl(true)
                .setEnabledSecureTransportProtocols(Set.of("TLSv1.3", "TLSv1.2"))
                .setKeyCertOptions(KeyCertOptions.wrap(keys))
                .setClientAuth(ClientAuth.REQUIRED)
                .setTrustOptions(TrustOptions.wrap(files.trust(settings.clientAuthority(), Set.of())))
                .setIdleTimeout(IDLE_SECONDS);
    }

    private static void listen(Vertx vertx, HttpServerOptions options, RequestWiring requests) {
        try {
            vertx.createHttpServer(options)
                    .requestHandler(requests::handle)
                    .exceptionHandler(failure -> LOG.debug("a scheduler's connection failed", failure))
                    .listen()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            LOG.infof("the scheduler extender listens on https://%s:%d", options.getHost(), options.getPort());
        } catch (CompletionException e) {
            throw new ConfigurationException(
                    SchedulerSettings.PORT, String.valueOf(options.getPort()), "use a free port; " + e.getMessage());
        }
    }
}
