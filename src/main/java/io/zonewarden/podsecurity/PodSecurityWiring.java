package io.zonewarden.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.admission.Webhook;
import io.zonewarden.config.Environment;
import io.zonewarden.config.RunMode;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Resource;
import io.zonewarden.kube.Selection;
import io.zonewarden.kube.Threads;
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

@Singleton
class PodSecurityWiring {
    private final ClusterVersion version;
    private final Namespaces namespaces;
    private final PodAdmission admission;

    PodSecurityWiring(Environment environment, Manager manager, ExecutorService workers, MeterRegistry registry) {
        this.version = new ClusterVersion(
                () -> manager.api().within(Duration.ofSeconds(5)).get(new Resource.Target("version")));
        if (RunMode.current() == RunMode.SERVE) {
            Threads.essential("cluster-version", version::follow).start();
        }
        PodSecurity security = new PodSecurity(environment, version);
        this.namespaces = new Namespaces(security, (name, timeout) -> read(manager, name, timeout), workers);
        this.admission = new PodAdmission(security, namespaces, registry);
        manager.inform(List.of(Resource.NAMESPACES), Selection.ALL.onlyMetadata(), namespaces.cache());
    }

    @Startup
    @Produces
    @Singleton
    Namespaces namespaces() {
        return namespaces;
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
