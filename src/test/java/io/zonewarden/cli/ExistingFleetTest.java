package io.zonewarden.cli;

import static io.zonewarden.testing.PoolObjects.annotate;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.webhook.machines.Admission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Machines that were there first, and pools with domains of their own, through the webhook and the commands. */
class ExistingFleetTest {
    @TempDir
    private Path directory;

    enum Evidence {
        STATUS(machine -> machine.withObject("/status").put("failureDomain", "a")),
        PROVIDER_ID(machine -> machine.withObject("/spec").put("providerID", "aws:///a/i-1")),
        NODE_LABEL(machine -> annotate(machine, Marks.OBSERVED_ZONE, "a"));

        private final Consumer<ObjectNode> inA;

        Evidence(Consumer<ObjectNode> inA) {
            this.inA = inA;
        }
    }

    @ParameterizedTest
    @EnumSource
    void sixWorkersInTheFirstZoneAreCountedThere(Evidence evidence) throws IOException {
        PoolObjects pool = running("{mode: Assign}", 6, evidence.inA);

        assertThat(run(pool, "status")).contains("MachineDeployment/p: skew 6");
        assertThat(run(pool, "survey")).contains("6 of 6 in p");
        assertThat(planned(pool)).containsExactly("b", "c", "b");
        assertThat(grow(pool, 3, machine -> {})).containsExactly("b", "c", "b");
    }

    @Test
    void theyCountTowardsACap() {
        String policy = "{domains: [{name: a, maxMachines: 2}, {name: b, cordoned: true}, {name: c, maxMachines: 3}]}";

        assertThat(grow(running(policy, 2, Evidence.PROVIDER_ID.inA), 4, machine -> {}))
                .containsExactly("c", "c", "c", "");
    }

    @Test
    void anUnknownZoneIsNeverSafe() throws IOException {
        PoolObjects pool = running("{}", 6, machine -> {});
        Stream.of("x", "y", "z").forEach(name -> pool.machines.add(Capi.LATEST.controlPlane(pool.key, name, "v1")));

        assertThat(run(pool, "plan", "--lose", "a")).contains("may lose its quorum", "zone of 9 Machines is unknown");
        assertThat(run(pool, "status")).contains("may not survive").doesNotContain("skew 0");
    }

    @Test
    void newPoolsLeavesAloneOnlyThePoolThatWasThereFirst() throws IOException {
        PoolObjects pool = running("{mode: NewPools}", 2, Evidence.PROVIDER_ID.inA);

        assertThat(run(pool, "plan")).contains("the mode NewPools leaves it alone");
        assertThat(grow(pool, 2, machine -> {})).containsExactly("", "");
        assertThat(admit(pool, Capi.LATEST.worker(pool.key, "new-0", "new"))).isEqualTo("b");
        assertThat(grow(pool, 2, machine -> annotate(machine, Marks.MODE, "Assign")))
                .containsExactly("b", "c");
    }

    @Test
    void newPoolsGoesOnSpreadingAPoolThatItPlaced() {
        assertThat(grow(running("{mode: NewPools}", 0, machine -> {}), 4, machine -> {}))
                .containsExactly("a", "b", "c", "a");
    }

    @Test
    void aPoolKeepsToItsOwnDomainsAndIsEvenInThem() throws IOException {
        PoolObjects pool = running("{}", 0, machine -> {});
        Consumer<ObjectNode> named = object -> annotate(object, Marks.DOMAINS, " c , a,, typo");
        named.accept(pool.set.withObject("/spec/template"));

        assertThat(grow(pool, 4, named)).containsExactly("a", "c", "a", "c");
        assertThat(planned(pool)).containsExactly("a", "c", "a");
        assertThat(run(pool, "status")).contains("MachineDeployment/p: skew 0");
    }

    private static PoolObjects running(String policy, int workers, Consumer<ObjectNode> where) {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", policy, "a".repeat(workers));
        for (ObjectNode machine : pool.machines) {
            machine.withObject("/spec").put("providerID", "example://1").remove("failureDomain");
            where.accept(machine);
        }
        return pool;
    }

    /** The domains that the webhook gives the pool's next Machines, each of which then runs. */
    private static List<String> grow(PoolObjects pool, int count, Consumer<ObjectNode> template) {
        List<String> domains = new ArrayList<>();
        while (domains.size() < count) {
            ObjectNode machine = pool.worker("new-" + pool.machines.size());
            template.accept(machine);
            String domain = admit(pool, machine);
            domains.add(domain);
            pool.machines.add(
                    domain.isEmpty() ? machine : annotate(Capi.in(domain, machine), Marks.RESERVATION, domain));
        }
        return domains;
    }

    private static String admit(PoolObjects pool, JsonNode machine) {
        FakeClock clock = new FakeClock();
        Caches caches = new Caches(clock);
        Admission admission = new Admission(caches.clusters, clock);
        pool.all().forEach(caches::put);
        return admission.domainOf(machine);
    }

    private List<String> planned(PoolObjects pool) throws IOException {
        return Json.parse(run(pool, "plan", "-o", "json")).findValue("next").findValuesAsText("domain");
    }

    private String run(PoolObjects pool, String... arguments) throws IOException {
        ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
        list.putArray("items").addAll(pool.all());
        Path dump = Files.write(directory.resolve("dump.json"), Json.bytes(list));
        return InProcess.run(Stream.concat(Stream.of(arguments), Stream.of("-f", dump.toString()))
                        .toArray(String[]::new))
                .out();
    }
}
