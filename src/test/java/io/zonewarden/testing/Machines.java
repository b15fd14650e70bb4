package io.zonewarden.testing;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineReader;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Threads;
import java.time.Duration;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A test's view of the Machines on a real API server. */
public record Machines(KubeApi api, Capi capi) {
    /** The API server's own, which is above that of the webhooks. */
    private static final Duration ADMISSION_LIMIT = Duration.ofMinutes(1);

    /** Creates a Cluster in the default namespace. */
    public Key cluster(String name, String... domains) {
        Key key = new Key("default", name);
        Capi.create(api, capi.cluster(key, domains));
        return key;
    }

    /** Creates a Machine, and returns the domain that it was stored with. */
    public String create(JsonNode machine) {
        return Json.text(Capi.create(api.within(ADMISSION_LIMIT), machine).at("/spec/failureDomain"));
    }

    public JsonNode get(Key machine) {
        return api.get(capi.resource("machines").at(machine)).orElseThrow();
    }

    public List<Machine> of(Key cluster) {
        return new MachineReader(api, capi.resource("machines")).of(cluster);
    }

    public void delete(Machine machine) {
        api.delete(capi.resource("machines").at(machine.key()), machine.uid(), "");
    }

    /** The counts in a, b and c, as "3/2/0". */
    public String spread(Key cluster) {
        return spread(of(cluster));
    }

    public static String spread(List<Machine> machines) {
        return Stream.of("a", "b", "c")
                .map(domain -> machines.stream()
                        .filter(machine -> machine.domain().equals(domain))
                        .count())
                .map(String::valueOf)
                .collect(Collectors.joining("/"));
    }

    /** Creates workers with {@code generateName}, so many at a time. */
    public void burst(Key cluster, int count, int atOnce) {
        inParallel(count, atOnce, index -> create(capi.worker(cluster, cluster.name() + "-", "md")));
    }

    public static void inParallel(int count, int atOnce, IntConsumer work) {
        Threads.inParallel("test", atOnce, IntStream.range(0, count).boxed().toList(), index -> {
            work.accept(index);
            return index;
        });
    }
}
