package io.zonewarden.webhook.clusterspec;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.webhook.Webhook;
import io.zonewarden.webhook.clusterspec.findings.RuleSettings;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.concurrent.ExecutorService;

@Startup
@Singleton
final class ClusterSpecWiring {
    private final SpecAdmission admission;

    ClusterSpecWiring(Environment environment, CachedClusters clusters, MeterRegistry meters) {
        admission = new SpecAdmission(
                RuleSettings.from(environment),
                clusters.clusterApi().clusters()::get,
                key -> clusters.context(key)
                        .map(ClusterContext::mode)
                        .orElse(clusters.settings().defaultMode()),
                finding -> Counter.builder("zonewarden.spec.findings")
                        .description("Findings of the cluster spec rules at admission")
                        .tag("rule", finding.rule().id())
                        .tag("severity", finding.severity().label())
                        .register(meters)
                        .increment());
    }

    @Produces
    @Singleton
    Webhook clusters() {
        return Webhook.immediate("/validate/clusters", admission::cluster);
    }

    @Produces
    @Singleton
    Webhook machineDeployments() {
        return Webhook.immediate("/validate/machinedeployments", admission::machineDeployment);
    }

    /** Parsing a megabyte of YAML would hold up the event loop. */
    @Produces
    @Singleton
    Webhook configMaps(ExecutorService workers) {
        return Webhook.blocking("/validate/configmaps", workers, admission::configMap);
    }
}
