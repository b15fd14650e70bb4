package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Reviews;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** 300 Machines through the API server, 16 at a time, each burst in a fresh Cluster. */
record MachineBursts(Bench bench) {
    private static final int MACHINES = 300;
    private static final int WARM_UP_ROUNDS = 10;

    void run() throws IOException {
        List<Contender> contenders = new ArrayList<>(bench.ours());
        contenders.add(new Peers(bench).floor());
        for (int i = 0; i < contenders.size(); i++) {
            String url = contenders.get(i).url();
            bench.register("Mutating", "burst-" + i, "machines", url + "/mutate/machines", "[]");
            bench.plane.kubectl("create", "namespace", "burst-" + i);
        }
        Machines machines = new Machines(bench.plane.api(), Capi.LATEST);
        warmUp(contenders, machines);
        Samples samples = new Samples();
        for (int round = -WARM_UP_ROUNDS; round < Bench.ROUNDS; round++) {
            for (int i = 0; i < contenders.size(); i++) {
                Contender contender = contenders.get(i);
                Key cluster = new Key("burst-" + i, "round" + round);
                Capi.create(machines.api(), Capi.LATEST.cluster(cluster, "a", "b", "c"));
                // With bootstrap data, so that late placement leaves the floor's Machines alone.
                ObjectNode machine = StoredMachines.newWorker(cluster);
                machine.withObject("/spec/bootstrap").put("dataSecretName", "data");
                // Whoever was paused first catches up with the last burst.
                Threads.sleep(1_000);
                // Every replica watches every Machine, so those that are not being measured are paused.
                contenders.stream().filter(other -> other != contender).forEach(other -> other.signal("STOP"));
                long start = System.nanoTime();
                Machines.inParallel(MACHINES, 16, index -> machines.create(machine));
                double seconds = (System.nanoTime() - start) / 1e9;
                contenders.forEach(other -> other.signal("CONT"));
                assertThat(machines.spread(cluster)).isEqualTo(contender.ours() ? "100/100/100" : "0/0/0");
                if (round >= 0) {
                    samples.add(MACHINES / seconds, contender.name());
                }
            }
        }
        Samples.header("Webhook", "Machines/s", "Against the floor");
        contenders.stream()
                .map(Contender::name)
                .forEach(name -> Samples.row(
                        name, samples.spread(0, name), number(2, samples.median(name) / samples.median(Bench.FLOOR))));
    }

    /** Bursts alone are too few reviews for a JIT compiler, whose work would then be measured. */
    private static void warmUp(List<Contender> contenders, Machines machines) throws IOException {
        Key cluster = StoredMachines.cluster(0);
        Capi.create(machines.api(), Capi.LATEST.cluster(cluster, "a", "b", "c"));
        JsonNode review =
                Reviews.create(StoredMachines.newWorker(cluster)).dryRun().json();
        for (Contender contender : contenders) {
            new Wrk(contender.url() + "/mutate/machines", review, "", false).saturate(contender.jvm() ? 10 : 1);
        }
    }
}
