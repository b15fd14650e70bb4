package io.zonewarden.placement;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.admission.Review;
import io.zonewarden.admission.Verdict;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.capi.Reference;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.placement.ledger.Bookkeeper;
import io.zonewarden.placement.ledger.ClaimQueue;
import io.zonewarden.placement.ledger.LedgerMetrics;
import io.zonewarden.placement.ledger.MemoryLedgers;
import io.zonewarden.placement.ledger.Reserver;
import io.zonewarden.placement.ledger.Sightings;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.Reviews;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MachineWebhooksTest implements ClusterState {
    private static final Key CLUSTER = new Key("default", "c");

    private final ObjectNode machine = Capi.LATEST.machine(CLUSTER, "m");
    private Optional<Cluster> cached = Optional.of(Cluster.of(Capi.LATEST.cluster(CLUSTER, "a", "b")));
    private Optional<Cluster> live = cached;
    private String policy = "{}";
    private Mode defaultMode = Mode.ASSIGN;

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
            machine.withObject("/metadata/annotations").put(Annotations.MODE, annotation);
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
        assertThat(Pins.pinningField(kind, yaml(spec))).isEqualTo(Optional.ofNullable(field));
    }

    private Verdict mutate(Review review) {
        FakeClock clock = new FakeClock();
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        Bookkeeper bookkeeper = new Bookkeeper(new Sightings(clock), this, cluster -> List.of(), clock);
        Reserver reserver = new Reserver(new MemoryLedgers(), bookkeeper, new LedgerMetrics(registry), clock);
        Placer placer = new Placer(this, new ClaimQueue(reserver, Runnable::run), defaultMode, Runnable::run, clock);
        return new MachineMutation(placer, new PlacementCounters(registry))
                .review(review)
                .toCompletableFuture()
                .join();
    }

    private Verdict validate(JsonNode object) {
        return new MachineValidation(this, defaultMode, Runnable::run)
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

    private Optional<Terms> terms(Optional<Cluster> cluster) {
        return cluster.map(found -> new Terms(found, PlacementPolicy.of(yaml("spec: %s", policy)), List.of()));
    }

    @Override
    public Optional<Terms> cachedTerms(Key cluster) {
        return terms(cached);
    }

    @Override
    public Optional<Terms> liveTerms(Key cluster, Duration timeout) {
        return terms(live);
    }

    @Override
    public Optional<JsonNode> infrastructure(Reference reference, Duration timeout) {
        return Optional.empty();
    }

    @Override
    public boolean cacheIsFresh() {
        return true;
    }

    @Override
    public Optional<Machine> machine(Key key, Duration timeout) {
        return Optional.empty();
    }

    @Override
    public List<Machine> machines(Key cluster, Duration timeout) {
        return List.of();
    }

    @Override
    public List<Machine> controlPlane(Key cluster, Duration timeout) {
        return List.of();
    }

    @Override
    public List<MachineSet> cachedSets(Key cluster) {
        return List.of();
    }

    @Override
    public List<Machine> cachedMachines(Key cluster) {
        return List.of();
    }
}
