package io.zonewarden.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Machines;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;

/** Fills an API server with running workers of about 5 KB each, as Cluster API and this service leave them. */
final class StoredMachines {
    private StoredMachines() {}

    static Key cluster(int index) {
        return new Key("default", "cluster-" + index);
    }

    /** Clusters with indexes from {@code first} up to, but not including, {@code end}. */
    static void create(KubeApi api, int first, int end, int machinesEach) {
        Machines.inParallel(
                end - first, 8, i -> Capi.create(api, Capi.LATEST.cluster(cluster(first + i), "a", "b", "c")));
        Machines.inParallel(
                (end - first) * machinesEach,
                8,
                i -> Capi.create(
                        api,
                        runningWorker(
                                cluster(first + i / machinesEach),
                                List.of("a", "b", "c").get(i % 3))));
    }

    static ObjectNode runningWorker(Key cluster, String domain) {
        ObjectNode machine = newWorker(cluster);
        machine.withObject("/spec").put("providerID", "aws:///eu-west-1a/i-" + UUID.randomUUID());
        machine.withObject("/metadata/annotations")
                .put("zonewarden.io/reservation", UUID.randomUUID().toString().substring(23))
                .put("zonewarden.io/reason", "a: fewest Machines of this revision (revision a=1 b=2 c=2)")
                .put("example.com/stands-in-for-status", "x".repeat(3_200));
        return Capi.in(domain, machine);
    }

    static ObjectNode newWorker(Key cluster) {
        String set = cluster.name() + "-md-0-7d9c5";
        ObjectNode machine = Capi.LATEST.worker(cluster, set + "-", cluster.name() + "-md-0");
        machine.withObject("/spec").put("version", "v1.34.1");
        String uid =
                UUID.nameUUIDFromBytes(set.getBytes(StandardCharsets.UTF_8)).toString();
        return Capi.LATEST.ownedBy("MachineSet", set, uid, machine);
    }
}
