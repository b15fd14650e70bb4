package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Keeps the leader's {@link Settings} where commands can read them. */
record SettingsPublisher(KubeApi api, String namespace, Settings settings) implements Reconciler {
    @Override
    public String name() {
        return "settings";
    }

    @Override
    public Collection<Key> keys() {
        return List.of(Settings.keyIn(namespace));
    }

    @Override
    public Result reconcile(Key key) {
        ObjectNode wanted = settings.configMap(namespace);
        Optional<JsonNode> stored = api.get(Resource.CONFIG_MAPS.at(key));
        if (stored.isEmpty()) {
            api.create(Resource.CONFIG_MAPS, wanted);
        } else if (stored.get().path("data").equals(wanted.path("data"))) {
            return Result.UNCHANGED;
        } else {
            api.update(Resource.CONFIG_MAPS.at(key), MergePatch.guarded(wanted, stored.get()));
        }
        return Result.UPDATED;
    }
}
