package io.zonewarden.health;

import io.quarkus.runtime.Startup;
import io.zonewarden.capi.Fleet;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Resource;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;

@Singleton
class HealthWiring {
    @Startup
    @Produces
    @Singleton
    BackOffs backOffs(Manager manager, Fleet fleet) {
        Cache<BackOffRecord> records = new Cache<>(BackOffRecord::of);
        manager.inform(List.of(Resource.CONFIG_MAPS), BackOffRecord.allIn(manager.namespace()), records);
        return new BackOffs(records, fleet.clusters().cache(), manager.namespace());
    }
}
