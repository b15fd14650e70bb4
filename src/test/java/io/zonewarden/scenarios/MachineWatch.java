package io.zonewarden.scenarios;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.Predicate;

/** A Cluster's Machines, from a watch: waiting costs the API server nothing, and no passing state is missed. */
final class MachineWatch implements ResourceEventHandler<GenericKubernetesResource>, AutoCloseable {
    private static final ResourceDefinitionContext MACHINES = new ResourceDefinitionContext.Builder()
            .withGroup("cluster.x-k8s.io")
            .withVersion("v1beta2")
            .withKind("Machine")
            .withPlural("machines")
            .withNamespaced(true)
            .build();

    private final Map<String, SeenMachine> machines = new TreeMap<>();
    private final List<Runnable> listeners = new ArrayList<>();
    private final SharedIndexInformer<GenericKubernetesResource> informer;

    MachineWatch(KubernetesClient client, Key cluster) {
        informer = client.genericKubernetesResources(MACHINES)
                .inNamespace(cluster.namespace())
                .withLabel("cluster.x-k8s.io/cluster-name", cluster.name())
                .inform(this);
    }

    synchronized List<SeenMachine> all() {
        return List.copyOf(machines.values());
    }

    /** The lowest number of such Machines at any moment from now on. */
    synchronized IntSupplier lowest(Predicate<SeenMachine> counted) {
        IntSupplier count =
                () -> (int) machines.values().stream().filter(counted).count();
        AtomicInteger lowest = new AtomicInteger(count.getAsInt());
        listeners.add(() -> lowest.accumulateAndGet(count.getAsInt(), Math::min));
        return lowest::get;
    }

    @Override
    public synchronized void onAdd(GenericKubernetesResource machine) {
        machines.put(machine.getMetadata().getName(), new SeenMachine(Json.MAPPER.valueToTree(machine)));
        listeners.forEach(Runnable::run);
    }

    @Override
    public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource machine) {
        onAdd(machine);
    }

    @Override
    public synchronized void onDelete(GenericKubernetesResource machine, boolean finalStateUnknown) {
        machines.remove(machine.getMetadata().getName());
        listeners.forEach(Runnable::run);
    }

    @Override
    public void close() {
        informer.close();
    }
}
