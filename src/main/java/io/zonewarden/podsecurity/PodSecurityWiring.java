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
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;

@Singleton
class PodSecurityWiring {
    private final Namespaces namespaces;
    private final PodAdmission admission;

    PodSecurityWiring(Environment environment, Manager manager, ExecutorService workers, MeterRegistry registry) {
        PodSecurity security = new PodSecurity(environment);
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
    Webhook mutatePods() {
        return new Webhook("/mutate/pods", admission::mutatePod);
    }

    @Produces
    @Singleton
    Webhook validatePods() {
        return new Webhook("/validate/pods", admission::validatePod);
    }

    @Produces
    @Singleton
    Webhook validateWorkloads() {
        return new Webhook("/validate/workloads", admission::validateWorkload);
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
