package io.zonewarden.cli.withdraw;

import static io.zonewarden.testing.PoolObjects.annotate;
import static io.zonewarden.testing.PoolObjects.detach;
import static io.zonewarden.testing.PoolObjects.hold;
import static io.zonewarden.testing.PoolObjects.silence;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class HandBackTest {

    private PoolObjects pool;

    @Test
    void aDeadOriginalGoesAndItsReplacementStays() {
        pool("abca", 3);
        silence(detach(machine(1), "prod"));

        String said = run();

        assertThat(marked()).containsExactly("prod-b1");
        assertThat(members()).hasSize(4);
        assertThat(machine(1).at("/metadata/labels").has(Names.TEMPLATE_HASH)).isTrue();
        assertThat(said)
                .contains("deletes its surplus: prod-b1 (not Ready)", "can hang")
                .doesNotContain("Health checks");
    }

    @Test
    void anOriginalThatWorksDisplacesTheNewestOfTheFullestDomain() {
        pool("abca", 3);
        detach(machine(1), "prod");
        pool.cluster.withObject("/spec").put("paused", true);

        assertThat(run()).contains("Once it is no longer paused");

        assertThat(marked()).containsExactly("prod-a3");
    }

    @Test
    void withNoReplacementNothingIsMarked() {
        pool("abc", 3);
        silence(detach(machine(1), "prod"));
        silence(hold(machine(2)));

        assertThat(run()).contains("No other Machine is marked", "Health checks see prod-b1 (not Ready), prod-c2");

        assertThat(marked()).isEmpty();
        assertThat(members()).hasSize(3);
    }

    @Test
    void thoseWithNoSetOrInDeletionStayWithTheCluster() {
        pool("abc", 1);
        detach(machine(1), "gone");
        PoolObjects.markDeleting(detach(machine(2), "prod"));

        assertThat(run()).contains("prod-b1 cannot be given back", "The deletion of prod-c2");

        assertThat(members()).hasSize(1);
    }

    @Test
    void aDeadOriginalThatIsToStayIsNotGivenBackToBeDeleted() {
        pool("abca", 3);
        annotate(silence(detach(machine(1), "prod")), "zonewarden.io/stay", "");

        assertThat(run()).contains("zonewarden.io/stay keeps prod-b1");

        assertThat(members()).hasSize(3);
        assertThat(marked()).isEmpty();
    }

    @Test
    void anOriginalThatCannotBeSeenOutlastsOnlyAReplacementWithNoNode() {
        for (boolean joined : List.of(false, true)) {
            pool("abca", 3);
            detach(machine(1), "prod");
            pool.machines.forEach(machine ->
                    ((ObjectNode) silence(machine).at("/status/conditions/0")).put("reason", "ConnectionDown"));
            if (!joined) {
                machine(3).remove("status");
            }

            run();

            assertThat(marked()).containsExactly(joined ? "prod-b1" : "prod-a3");
        }
    }

    @Test
    void aScaleDownsMarkStaysOnlyWhileThereIsASurplus() {
        pool("abc", 2);
        annotate(machine(0), Names.DELETE_MACHINE, "zonewarden.io/2026-01-01T00:00:00Z");
        run();
        assertThat(marked()).containsExactly("prod-a0");
        assertThat(Machine.of(machine(0)).annotation(Names.DELETE_MACHINE)).isEqualTo("yes");

        pool("abc", 3);
        annotate(machine(0), Names.DELETE_MACHINE, "zonewarden.io/swap");
        run();
        assertThat(marked()).isEmpty();
    }

    /** The set may act after any write, and the run may be broken off after any and begun again. */
    @Test
    void theSetNeverHasToChooseAndKeepsAllTheReadyMachinesThatItCan() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            int desired = 1 + random.nextInt(5);
            int members = random.nextInt(desired + 1);
            int all = members + 1 + random.nextInt(4);
            pool(random.ints(all, 'a', 'd').mapToObj(Character::toString).collect(Collectors.joining()), desired);
            pool.machines.subList(members, all).forEach(machine -> detach(machine, "prod"));
            pool.machines.stream().filter(any -> random.nextInt(3) == 0).forEach(PoolObjects::silence);
            long ready = pool.machines.stream()
                    .map(Machine::of)
                    .filter(Machine::isReady)
                    .count();

            for (int writes : List.of(random.nextInt(4), Integer.MAX_VALUE)) {
                for (HandBack.Step step : plan().steps().stream().limit(writes).toList()) {
                    take(step);
                    assertThat(members().stream().filter(member -> !member.markedForDeletion()))
                            .as("seed %d", seed)
                            .hasSizeLessThanOrEqualTo(desired);
                }
            }

            assertThat(members()).as("seed %d", seed).hasSize(all);
            assertThat(marked()).as("seed %d", seed).hasSize(Math.max(0, all - desired));
            assertThat(members().stream().filter(member -> !member.markedForDeletion() && member.isReady()))
                    .as("seed %d", seed)
                    .hasSize((int) Math.min(ready, desired));
            assertThat(plan().steps()).isEmpty();
        }
    }

    private void pool(String domains, int desired) {
        pool = new PoolObjects(Capi.LATEST, "prod", "{}", domains);
        pool.set.withObject("/spec").put("replicas", desired);
    }

    private ObjectNode machine(int index) {
        return pool.machines.get(index);
    }

    @Test
    void aDeadOriginalStaysInNoPoolUnlessAsked() {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{}", "ac");
        pool.machines.add(PoolObjects.silence(PoolObjects.detach(Capi.in("b", pool.worker("dead")), "p")));

        HandBack plan = new HandBack(pool.state(Instant.EPOCH), false);

        assertThat(plan.steps()).isEmpty();
        assertThat(plan.consequences())
                .singleElement()
                .asString()
                .contains("dead (not Ready)", "in no pool", "--delete-dead");
    }

    private HandBack plan() {
        return new HandBack(pool.state(Instant.EPOCH), true);
    }

    private String run() {
        HandBack plan = plan();
        plan.steps().forEach(this::take);
        return String.join("\n", plan.consequences());
    }

    private void take(HandBack.Step step) {
        pool.machines.stream()
                .filter(machine -> Key.of(machine).equals(step.machine()))
                .forEach(step.edit()::applyTo);
    }

    private List<Machine> members() {
        return pool.machines.stream()
                .map(Machine::of)
                .filter(MachineSet.of(pool.set)::owns)
                .toList();
    }

    private List<String> marked() {
        return members().stream()
                .filter(Machine::markedForDeletion)
                .map(machine -> machine.key().name())
                .toList();
    }
}
