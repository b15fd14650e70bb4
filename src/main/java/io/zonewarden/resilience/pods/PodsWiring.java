package io.zonewarden.resilience.pods;

import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.Visits;
import io.zonewarden.resilience.workloads.PodFindings;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

@Singleton
public class PodsWiring {
    public void start(
            @Observes StartupEvent event,
            Manager manager,
            CachedClusters clusters,
            LiveClusters live,
            WorkloadAccess access,
            Visits visits,
            PodFindings findings,
            EventRecorder events) {
        manager.register(
                new PodReconciler(new PodPass(clusters, live, access, findings, events, manager::reconciling), visits));
    }
}
