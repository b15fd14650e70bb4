package io.zonewarden.webhook.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.RunMode;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.webhook.Webhook;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

@Startup
@Singleton
class PodSecurityWiring {
    private final ClusterVersion version;

    private final PodAdmission admission;

    PodSecurityWiring(Environment environment, Manager manager, ExecutorService workers, MeterRegistry registry) {
        this.version = new ClusterVersion(
                () -> manager.api().within(Duration.ofSeconds(5)).get(new Resource.Target("version")));
        if (RunMode.current() == RunMode.SERVE) {
            Threads.essential("cluster-version", version::follow).start();
        }
        PodSecurity security = new PodSecurity(environment, version);
        Namespaces namespaces = new Namespaces(security, (name, timeout) -> read(manager, name, timeout), workers);
        this.admission = new PodAdmission(security, namespaces, registry);
        manager.inform(List.of(Resource.NAMESPACES), Selection.ALL.onlyMetadata(), namespaces.cache());
    }

    @Produces
    @Singleton
    @Readiness
    HealthCheck versionIsKnown() {
        return () -> HealthCheckResponse.named("cluster version")
                .status(version.answered() || RunMode.current() != RunMode.SERVE)
                .build();
    }

    @Produces
    @Singleton
    Webhook mutatePods() {
        return new Webhook("/mutate/pods", admission::mutatePod, PodAdmission.UNREAD_POD_FIELDS, Optional.empty());
    }

    @Produces
    @Singleton
    Webhook validatePods() {
        return new Webhook(
                "/validate/pods",
                admission::validatePod,
                PodAdmission.UNREAD_POD_FIELDS,
                Optional.of(admission::validateOversized));
    }

    @Produces
    @Singleton
    Webhook validateWorkloads() {
        return new Webhook(
                "/validate/workloads",
                admission::validateWorkload,
                Set.of(),
                Optional.of(admission::validateOversized));
    }

    @Produces
    @Singleton
    Webhook validateNamespaces() {
        return Webhook.immediate("/validate/namespaces", admission::validateNamespace);
    }

    private static Optional<JsonNode> read(Manager manager, String name, Duration timeout) {
        return RunMode.current() == RunMode.DEMO
                ? Optional.empty()
                : manager.api().within(timeout).get(Resource.NAMESPACES.at(Key.clusterScoped(name)));
    }
}
