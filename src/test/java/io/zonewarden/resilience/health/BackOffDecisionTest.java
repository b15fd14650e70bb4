package io.zonewarden.resilience.health;

import static io.zonewarden.resilience.health.Fixtures.DEFAULTS;
import static io.zonewarden.resilience.health.Fixtures.at;
import static io.zonewarden.resilience.health.Fixtures.down;
import static io.zonewarden.resilience.health.Fixtures.failed;
import static io.zonewarden.resilience.health.Fixtures.member;
import static io.zonewarden.resilience.health.Fixtures.pending;
import static io.zonewarden.resilience.health.Fixtures.ready;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus.State;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BackOffDecisionTest {
    private static final List<String> DOMAINS = List.of("a", "b", "c");
    private static final Machine WITNESS = ready("a1");

    private static final BackOff.Scope OWN = new BackOff.Scope(Fixtures.POOL, true, Set.of());
    private static final String WHOSE = " This concerns MachineDeployment/md.";

    private List<BackOffEntry> entries = List.of();

    @Test
    void aFailedMachineBacksItsDomainOffAndOutlivesItsDeletion() {
        BackOff expected = new BackOff("b", at(5), 1, "1 Machine failed: b1", OWN);

        assertThat(step(0, WITNESS, failed("b1", -1))).containsExactly(expected);
        assertThat(step(4, WITNESS)).containsExactly(expected);
    }

    @Test
    void everyChangeIsAnnouncedOnce() {
        assertThat(announced(0, WITNESS, failed("b1", -1)))
                .containsExactly("Domain b backs off for 5m: 1 Machine failed: b1." + WHOSE);
        assertThat(announced(1, WITNESS)).isEmpty();
        assertThat(announced(70, WITNESS))
                .containsExactly("Domain b is in use again: no Machine has tried it for 1h." + WHOSE);

        entries = List.of();
        step(0, WITNESS, failed("b1", -1));
        assertThat(announced(1, failed("b1", -1)))
                .as("one domain alone is not every domain")
                .isEmpty();
        assertThat(announced(2, failed("a2", 1), failed("b1", -1)))
                .containsExactly("Domain b is in use again: every domain fails alike." + WHOSE);
    }

    @Test
    void aMachineHasTenMinutesToGetANode() {
        assertThat(step(9, WITNESS, pending("b1", 0))).isEmpty();
        assertThat(step(10, WITNESS, pending("b1", 0)))
                .containsExactly(new BackOff("b", at(15), 1, "1 Machine had no ready Node within 10m: b1", OWN));
    }

    @Test
    void theTimeoutRunsFromBootstrapData() {
        ObjectNode machine = Capi.in("b", Capi.LATEST.machine(new Key("ns", "prod"), "b1"));
        machine.withObject("/metadata").put("creationTimestamp", at(-60).toString());
        assertThat(step(0, WITNESS, Machine.of(machine))).isEmpty();

        machine.withObject("/spec/bootstrap").put("dataSecretName", "data");
        machine.withArray("/status/conditions")
                .addObject()
                .put("type", "BootstrapConfigReady")
                .put("status", "True")
                .put("lastTransitionTime", at(0).toString());
        Machine launched = Machine.of(machine);

        assertThat(step(9, WITNESS, launched)).isEmpty();
        assertThat(step(10, WITNESS, launched)).hasSize(1);
    }

    @Test
    void aYoungerMachineThatWorksClearsAFailure() {
        assertThat(step(0, WITNESS, failed("b1", -60), member("b2", -30, State.READY, -25)))
                .isEmpty();
    }

    @Test
    void noneBacksOffWhenAllFailAlikeThoughNotInTheSameSecond() {
        assertThat(step(0, down("a1", 0), down("b1", -1), down("c1", 0))).isEmpty();
        assertThat(step(10, WITNESS, pending("a2", 1), ready("b1"), pending("b2", 0)))
                .isEmpty();
        assertThat(step(10, failed("b1", 0))).isEmpty();
    }

    @Test
    void aFailureThatSpreadsEverywhereLiftsTheBackOff() {
        assertThat(step(0, WITNESS, failed("b1", -1))).hasSize(1);
        assertThat(step(1, WITNESS, failed("a2", 0), failed("b1", -1))).isEmpty();
    }

    @Test
    void growsWithEachFailedTrialUpToAnHour() {
        List<Long> lengths = new ArrayList<>();
        long minute = 0;
        for (int trial = 0; trial < 6; trial++) {
            BackOff backOff = step(minute, WITNESS, failed("b" + trial, minute)).get(0);
            lengths.add(Duration.between(at(minute), backOff.until()).toMinutes());
            minute += lengths.get(trial);
        }
        assertThat(lengths).containsExactly(5L, 10L, 20L, 40L, 60L, 60L);
    }

    @Test
    void aGoodTrialLiftsIt() {
        step(0, WITNESS, failed("b1", -1));

        assertThat(step(6, WITNESS, pending("b2", 5))).hasSize(1);
        assertThat(step(8, WITNESS, member("b2", 5, State.READY, 8))).isEmpty();
    }

    @Test
    void endsUntriedAndTheSameMachineDoesNotStartAnother() {
        Machine lingering = failed("b1", -1);
        step(0, WITNESS, lingering);

        assertThat(step(64, WITNESS, lingering)).extracting(BackOff::until).containsExactly(at(5));
        assertThat(step(65, WITNESS, lingering)).isEmpty();
        assertThat(step(900, WITNESS, lingering)).isEmpty();
        step(901, WITNESS);
        assertThat(entries).isEmpty();
    }

    @Test
    void aRecordIsOnlyForItsOwnClusterAndFormat() {
        step(0, WITNESS, failed("b1", -1));
        ObjectNode object = Capi.LATEST.cluster(new Key("ns", "prod"), "a", "b");
        object.withObject("/metadata").put("uid", "first");
        Cluster cluster = Cluster.of(object);
        object.withObject("/metadata").put("uid", "second");
        ObjectNode stored = BackOffFormat.RECORDS.configMap("system", cluster, entries);

        assertThat(BackOffFormat.RECORDS.read(stored).about(cluster).orElseThrow())
                .isEqualTo(entries)
                .hasSize(1);
        assertThat(BackOffFormat.RECORDS.read(stored).about(Cluster.of(object))).isEmpty();
        for (String field : List.of("format", "domains")) {
            ObjectNode damaged = stored.deepCopy();
            damaged.withObject("/data").put(field, "{");
            assertThat(BackOffFormat.RECORDS.read(damaged).about(cluster)).isEmpty();
        }
    }

    @Test
    void refusesAMaximumBelowTheFirstLength() {
        assertThatThrownBy(() -> Settings.of(new Environment(Map.of("ZONEWARDEN_BACKOFF_MAX", "1m"))))
                .hasMessageContainingAll("ZONEWARDEN_BACKOFF_MAX", "at least ZONEWARDEN_BACKOFF_INITIAL, which is 5m");
    }

    @Test
    void everyHistorySettlesSparesADomainAndEnds() {
        Random random = new Random(6);
        int imposed = 0;
        for (int round = 0; round < 500; round++) {
            entries = List.of();
            List<Machine> members = new ArrayList<>(List.of(WITNESS, ready("b0"), ready("c0")));
            long minute = 0;
            for (int event = 0; event < 30; event++) {
                minute += random.nextInt(12);
                String name = DOMAINS.get(random.nextInt(3)) + event;
                switch (random.nextInt(6)) {
                    case 0 -> members.add(failed(name, minute));
                    case 1 -> members.add(pending(name, minute));
                    case 2 -> members.add(down(name, minute));
                    case 3 -> members.add(member(name, minute, State.READY, minute));
                    default -> members.removeIf(member -> random.nextInt(4) == 0);
                }
                Machine[] present = members.toArray(Machine[]::new);
                List<BackOff> active = step(minute, present);
                imposed += active.size();
                assertThat(active.stream().map(BackOff::domain).distinct()).hasSizeLessThan(DOMAINS.size());
                // Lifting one domain makes it a witness against another, so settling may take a second pass.
                step(minute, present);
                step(minute, present);
                List<BackOffEntry> settled = entries;
                step(minute, present);
                assertThat(entries).as("%s", members).isEqualTo(settled);
            }
            assertThat(step(minute + 120, WITNESS)).isEmpty();
            step(minute + 180, WITNESS);
            assertThat(entries).isEmpty();
        }
        assertThat(imposed).isGreaterThan(1_000);
    }

    private List<String> announced(long minute, Machine... members) {
        BackOffDecision decision = decide(minute, members);
        entries = decision.entries();
        return decision.changes().stream().map(BackOffDecision.Change::message).toList();
    }

    private List<BackOff> step(long minute, Machine... members) {
        entries = decide(minute, members).entries();
        return entries.stream()
                .filter(BackOffEntry::active)
                .map(BackOffEntry::backOff)
                .toList();
    }

    private BackOffDecision decide(long minute, Machine... machines) {
        return new BackOffDecision(
                DOMAINS,
                List.of(machines),
                new DomainHealth(List.of(machines), List.of(), Map.of(), false, at(minute)),
                Map.of(),
                entries,
                DEFAULTS,
                at(minute));
    }
}
