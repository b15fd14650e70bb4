package io.zonewarden.resilience.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SurveyTest {
    private static final Key PROD = new Key("default", "prod");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            abc | aab  | abc  | {} | QUORUM a: quorum: 1 of 3 would be left; replace a member in a
            ab  | aab  | ab   | {} | QUORUM a: quorum: 1 of 3 would be left; give control planes 3 domains
            abc | aabc | abc  | {} | QUORUM a: quorum: 2 of 4 would be left; run 3 or 5 control plane Machines
            abc | b    | abc  | {} | SINGLE_CONTROL_PLANE b: the only control plane Machine; scale it to 3
            abc | abc  | ccc  | {} | POOL_IN_ONE_DOMAIN c: 3 of 3 in md (100%); roll out with placement on
            abc | abc  | c    | {} | POOL_IN_ONE_DOMAIN c: 1 of 1 in md (100%); scale it to 2, in 2 domains
            a   | ''   | aa   | {} | POOL_IN_ONE_DOMAIN a: 2 of 2 in md (100%); give it a second domain
            ab  | ''   | aa   | {domains: [{name: b, cordoned: true}]} \
                | POOL_IN_ONE_DOMAIN a: 2 of 2 in md (100%); uncordon a domain, then roll out
            ab  | ''   | aab  | {domains: [{name: b, cordoned: true}]} | NO_ROOM a: no room to replace 2 workers; uncordon b
            abc | abc  | aaabc | {domains: [{name: b, maxMachines: 2}, {name: c, maxMachines: 2}]} \
                | NO_ROOM a: no room to replace 1 worker; raise maxMachines of b
            abc | abc  | aa?  | {} | UNKNOWN_DOMAINS : 1 of 6 Machines in no known domain; roll out with placement on
            ''  | ???  | ??   | {} | UNKNOWN_DOMAINS : 5 of 5 Machines in no known domain; give the Cluster failure domains
            """)
    void eachRiskNamesItsDomainLossAndRemedy(
            String domains, String controlPlane, String workers, String policy, String risk) {
        assertThat(risks(new SurveyedCluster(PROD, "", domains)
                        .controlPlane(controlPlane)
                        .pool("md", workers)
                        .policy(policy)))
                .containsExactly(risk);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {domains: [{name: c, cordoned: true}]}
            {domains: [{name: b, maxMachines: 2}, {name: c, maxMachines: 2}]}
            {mode: Audit, domains: [{name: b, cordoned: true}, {name: c, cordoned: true}]}
            """)
    void cordonsAndCapsThatLeaveRoomAreNoRisk(String policy) {
        assertThat(risks(new SurveyedCluster()
                        .controlPlane("aabbc")
                        .pool("md", "aabc")
                        .policy(policy)))
                .isEmpty();
    }

    @Test
    void aSurvivorShowsItsLargestLoss() {
        Survey survey = Survey.of(
                new SurveyedCluster().pool("even", "aabbcc").pool("md", "abbb").state());

        assertThat(survey.verdict()).isEqualTo(Survey.Verdict.YES);
        assertThat(survey.largestLoss()).contains(new Survey.Share("b", "md", 3, 4));
        assertThat(survey.unjudged()).containsExactly("hosted control plane");
    }

    @Test
    void poolsKeptOnePerDomainCountAsOne() {
        assertThat(risks(new SurveyedCluster().zonalPool("db", "abc"))).isEmpty();
        assertThat(risks(new SurveyedCluster().pinned("db-a", "aa").pinned("db-b", "b")))
                .isEmpty();
        assertThat(risks(new SurveyedCluster().zonalPool("db", "ab").zonalPool("cache", "c")))
                .containsExactly("POOL_IN_ONE_DOMAIN c: 2 of 2 in cache (100%); give it a second domain");
        assertThat(risks(new SurveyedCluster().pinned("gpu-a", "aa").pinned("db", "bbb")))
                .containsExactly(
                        "POOL_IN_ONE_DOMAIN b: 3 of 3 in db (100%); unpin it, or use a ZonalPool",
                        "POOL_IN_ONE_DOMAIN a: 2 of 2 in gpu-a (100%); unpin it, or use a ZonalPool");
    }

    @Test
    void aMachineWithNoDomainIsWhereItsProviderPutIt() {
        SurveyedCluster prod = new SurveyedCluster(PROD, "eu-west-1", "abc");
        for (int i = 0; i < 2; i++) {
            prod.pool("md", "?").last().withObject("/spec").put("providerID", "aws:///eu-west-1a/i-0" + i);
        }

        assertThat(risks(prod))
                .containsExactly("POOL_IN_ONE_DOMAIN eu-west-1a: 2 of 2 in md (100%); roll out with placement on");
    }

    @Test
    void whatCannotBeJudgedIsSaidAndIsNoRisk() {
        SurveyedCluster deleting = new SurveyedCluster().controlPlane("a");
        deleting.all.get(0).withObject("/metadata").put("deletionTimestamp", "2027-01-01T00:00:00Z");

        assertThat(List.of(new SurveyedCluster(), new SurveyedCluster().machinePool("??"), deleting))
                .map(objects -> Survey.of(objects.state()))
                .map(survey -> survey.verdict() + " " + survey.unjudged())
                .containsExactly(
                        "SKIPPED [no Machines]",
                        "SKIPPED [hosted control plane, MachinePools]",
                        "SKIPPED [being deleted]");
        assertThat(risks(new SurveyedCluster().machinePool("aa")))
                .containsExactly("POOL_IN_ONE_DOMAIN a: 2 of 2 in MachinePools (100%); give it a second domain");
    }

    @Test
    void aClusterIsAtRiskJustWhenLosingSomeDomainTakesItsQuorumOrAWholePool() {
        Random random = new Random(15);
        int safe = 0;
        for (int round = 0; round < 500; round++) {
            List<String> pools = List.of(letters(random), letters(random), letters(random));
            String members = pools.get(0);
            boolean survives = List.of("a", "b", "c", "d").stream()
                    .allMatch(lost -> 2 * members.replace(lost, "").length() > members.length()
                            && pools.stream()
                                    .noneMatch(pool -> pool.replace(lost, "").isEmpty()));

            Survey survey = Survey.of(new SurveyedCluster(PROD, "", "abcd")
                    .controlPlane(members)
                    .pool("x", pools.get(1))
                    .pool("y", pools.get(2))
                    .state());

            assertThat(survey.atRisk()).as("%s", pools).isEqualTo(!survives);
            safe += survives ? 1 : 0;
        }
        assertThat(safe).isBetween(20, 480);
    }

    @Test
    void theGaugeFollowsTheVerdict() {
        Caches caches = new Caches(new FakeClock());
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        RiskGauge gauge = new RiskGauge(caches.clusters, registry);
        new SurveyedCluster().pool("md", "aa").all.forEach(caches::put);
        gauge.refresh();
        assertThat(series(registry)).containsExactly("pool-in-one-domain 1.0");

        caches.put(Capi.in("b", Capi.LATEST.worker(PROD, "new", "md")));
        gauge.refresh();
        assertThat(series(registry)).containsExactly("none 0.0");

        caches.clusters.clusterApi().clusters().remove(PROD);
        gauge.refresh();
        assertThat(series(registry)).isEmpty();
    }

    private static List<String> series(SimpleMeterRegistry registry) {
        return registry.find("zonewarden.cluster.at.risk").tag("cluster", "prod").gauges().stream()
                .map(gauge -> gauge.getId().getTag("risk") + " " + gauge.value())
                .toList();
    }

    private static String letters(Random random) {
        return random.ints(1 + random.nextInt(6), 'a', 'e')
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
    }

    private static List<String> risks(SurveyedCluster objects) {
        return Survey.of(objects.state()).risks().stream()
                .map(risk -> risk.kind() + " " + risk.domain() + ": " + risk.loss() + "; " + risk.remedy())
                .toList();
    }
}
