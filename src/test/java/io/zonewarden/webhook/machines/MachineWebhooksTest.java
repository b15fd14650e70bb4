package io.zonewarden.webhook.machines;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.placement.Pins;
import io.zonewarden.placement.PlacementCounters;
import io.zonewarden.placement.PlacementReader;
import io.zonewarden.placement.Placer;
import io.zonewarden.placement.ledger.BatchPlacer;
import io.zonewarden.placement.ledger.LedgerMetrics;
import io.zonewarden.placement.ledger.LedgerWriter;
import io.zonewarden.placement.ledger.MemoryLedgers;
import io.zonewarden.placement.ledger.ObservedReservations;
import io.zonewarden.placement.ledger.ReservationQueue;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Values;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MachineWebhooksTest {
    private static final Key CLUSTER = new Key("default", "c");

    private final ObjectNode machine = Capi.LATEST.machine(CLUSTER, "m");
    private Optional<Cluster> cached = Optional.of(Cluster.of(Capi.LATEST.cluster(CLUSTER, "a", "b")));
    private Optional<Cluster> live = cached;
    private String policy = "{}";
    private Mode defaultMode = Mode.ASSIGN;

    private final PlacementReader reader = new PlacementReader(new Caches(new FakeClock()).clusters) {
        @Override
        public Optional<PlacementConstraints> cachedConstraints(Key cluster) {
            return constraints(cached);
        }

        @Override
        public Optional<PlacementConstraints> liveConstraints(Key cluster, Duration timeout) {
            return constraints(live);
        }
    };

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ASSIGN | {}             |        | a  |
            AUDIT  | {}             |        | '' | Audit mode: would assign a:
            OFF    | {}             |        | '' |
            OFF    | {mode: Assign} |        | a  |
            ASSIGN | {mode: Audit}  |        | '' | Audit mode
            ASSIGN | {mode: Audit}  | Assign | a  |
            ASSIGN | {mode: Assign} | off    | '' |
            ASSIGN | {}             | Never  | a  | "Never" is ignored; use Assign, NewPools, Audit or Off
            """)
    void theMostSpecificModeWins(Mode variable, String policySpec, String annotation, String domain, String warning) {
        defaultMode = variable;
        policy = policySpec;
        if (annotation != null) {
            machine.withObject("/metadata/annotations").put(Marks.MODE, annotation);
        }

        Verdict verdict = mutate(Reviews.create(machine).review());

        assertThat(domainAfter(verdict)).isEqualTo(domain);
        assertThat(verdict.warnings()).hasSize(warning == null ? 0 : 1).allMatch(text -> text.contains(warning));
    }

    @ParameterizedTest
    @CsvSource({"null", "'\"\"'"})
    void nullAndEmptyMeanNoDomain(String json) {
        machine.withObject("/spec").set("failureDomain", Json.parse(json));

        assertThat(domainAfter(mutate(Reviews.create(machine).review()))).isEqualTo("a");
    }

    @Test
    void cordonsDenyExceptInAuditMode() {
        String cordons = "domains: [{name: a, cordoned: true}, {name: b, cordoned: true}]";
        policy = "{" + cordons + "}";
        assertThat(mutate(Reviews.create(machine).review()).allowed()).isFalse();

        policy = "{mode: Audit, " + cordons + "}";
        Verdict audited = mutate(Reviews.create(machine).review());
        assertThat(audited.allowed()).isTrue();
        assertThat(audited.warnings()).singleElement().asString().startsWith("Audit mode: would deny");
    }

    @Test
    void aControlPlaneWithNoDomainOfItsOwnIsAdmittedWithAWarning() {
        cached = Optional.of(Cluster.of(Capi.LATEST.cluster(CLUSTER, "a!")));

        Verdict verdict = mutate(
                Reviews.create(Capi.LATEST.controlPlane(CLUSTER, "m", "v1")).review());

        assertThat(domainAfter(verdict)).isEmpty();
        assertThat(verdict.warnings()).singleElement().asString().contains("controlPlane: true");
    }

    @Test
    void aCacheThatIsBehindNeitherSkipsNorDenies() {
        cached = Optional.empty();
        assertThat(domainAfter(mutate(Reviews.create(machine).review()))).isEqualTo("a");
        assertThat(validate(Capi.in("z", machine)).allowed()).isFalse();

        cached = live;
        live = Optional.of(Cluster.of(Capi.LATEST.cluster(CLUSTER, "z")));
        assertThat(validate(machine).allowed()).isTrue();
    }

    @Test
    void validationOnlyWarnsInAuditModeAndIsSilentWhenOff() {
        Capi.in("z", machine);
        defaultMode = Mode.AUDIT;
        assertThat(validate(machine))
                .matches(Verdict::allowed)
                .matches(verdict -> verdict.warnings().size() == 1);
        defaultMode = Mode.OFF;
        assertThat(validate(machine)).isEqualTo(Verdict.allow());
    }

    @Test
    void aReplaceThatDropsTheDomainAndItsAnnotationsGetsAllBack() {
        JsonNode placed = patched(mutate(Reviews.create(machine).review()));

        assertThat(patched(mutate(Reviews.update(placed, machine).review()))).isEqualTo(placed);
        defaultMode = Mode.AUDIT;
        assertThat(domainAfter(mutate(Reviews.update(placed, machine).review())))
                .isEmpty();
        defaultMode = Mode.ASSIGN;
        assertThat(mutate(Reviews.update(Capi.in("b", machine.deepCopy()), machine)
                        .review()))
                .isEqualTo(Verdict.allow());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AWSMachine   | {subnet: {id: subnet-1}}           | spec.subnet
            AWSMachine   | {subnet: {filters: [{name: tag}]}} |
            AWSMachine   | {subnet: null, failureDomain: ''}  |
            GCPMachine   | {subnet: regional}                 |
            OtherMachine | {subnet: zonal}                    | spec.subnet
            GCPMachine   | {failureDomain: a}                 | spec.failureDomain
            """)
    void knowsAPin(String kind, String spec, String field) {
        Optional<String> pin =
                Pins.BUILT_IN.whyPinned(new Reference("g", "", kind, CLUSTER), yaml("{spec: %s}", spec), 0);

        assertThat(pin.map(why -> why.replaceFirst(".* with (spec\\.\\w+).*", "$1")))
                .isEqualTo(Optional.ofNullable(field));
    }

    private Verdict mutate(Review review) {
        FakeClock clock = new FakeClock();
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        BatchPlacer batchPlacer = new BatchPlacer(new ObservedReservations(clock), reader, clock);
        LedgerWriter ledgerWriter =
                new LedgerWriter(new MemoryLedgers(), batchPlacer, new LedgerMetrics(registry), clock);
        Placer placer = new Placer(
                reader, new ReservationQueue(ledgerWriter, Runnable::run), defaultMode, Runnable::run, clock);
        return new MachineMutation(placer, new PlacementCounters(registry))
                .review(review)
                .toCompletableFuture()
                .join();
    }

    private Verdict validate(JsonNode object) {
        return new MachineValidation(reader, defaultMode, Runnable::run)
                .review(Reviews.create(object).review())
                .toCompletableFuture()
                .join();
    }

    private JsonNode patched(Verdict verdict) {
        return ((Verdict.Allowed) verdict.outcome()).patch().applyTo(machine);
    }

    private String domainAfter(Verdict verdict) {
        return Machine.of(patched(verdict)).domain();
    }

    private Optional<PlacementConstraints> constraints(Optional<Cluster> cluster) {
        return cluster.map(found -> Values.constraints(found, PlacementPolicy.of(yaml("spec: %s", policy)), List.of()));
    }
}
