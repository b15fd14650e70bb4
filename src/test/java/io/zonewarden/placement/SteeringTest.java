package io.zonewarden.placement;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.webhook.machines.Admission;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SteeringTest {
    private static final Key PROD = new Key("default", "prod");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {controlPlane: Steer, domains: [{name: b, cordoned: true}]}               | true  | c
            {controlPlane: Steer, domains: [{name: b, drain: true}], mode: NewPools}  | true  | c
            {controlPlane: Steer, domains: [{name: b, cordoned: true}]}               | false | b
            {controlPlane: Steer, domains: [{name: b, cordoned: true}], mode: Audit}  | true  | b
            {controlPlane: Steer, domains: [{name: a, cordoned: true}]}               | true  | b
            {controlPlane: Balance, domains: [{name: b, drain: true}]}                | true  | c
            {outage: {action: Replace}, domains: [{name: b, cordoned: true}]}         | true  | b
            {controlPlane: Steer, domains: [{name: b, cordoned: true}, {name: c, cordoned: true}]} | true | b
            {domains: [{name: b, cordoned: true}]}                                    | true  | b
            {controlPlane: Steer, domains: [{name: a, cordoned: true}, {name: b, cordoned: true}, {name: c, cordoned: true}]} | true | b
            """)
    void aProvidersChoiceIsChangedOnlyWhenAskedAndWhereAnotherDomainIsFit(
            String policy, boolean byProvider, String domain) {
        FakeClock clock = new FakeClock();
        Caches caches = new Caches(clock);
        Admission admission = new Admission(caches.clusters, clock);
        caches.put(Capi.LATEST.cluster(PROD, "a", "b", "c"));
        caches.put(yaml("{kind: PlacementPolicy, metadata: {namespace: default, name: prod}, spec: %s}", policy));
        ObjectNode running = Capi.in("a", Capi.LATEST.controlPlane(PROD, "first", "v1"));
        running.withObject("/spec").put("providerID", "x");
        caches.put(running);
        ObjectNode next = Capi.in("b", Capi.LATEST.controlPlane(PROD, "next", "v1"));

        assertThat(admission.domainOf(byProvider ? Capi.LATEST.ownedBy("KubeadmControlPlane", "cp", "1", next) : next))
                .isEqualTo(domain);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {outage: {action: Replace}}                     | c
        {outage: {action: Replace}, controlPlane: Keep} | b
        {outage: {action: Hold}}                        | b
        """)
    void underReplaceAMemberIsKeptOutOfADomainThatIsOutUnlessThePolicySaysKeep(String policy, String domain) {
        FakeClock clock = new FakeClock();
        Caches caches = new Caches(clock);
        Admission admission = new Admission(caches.clusters, clock);
        ObjectNode cluster = Capi.LATEST.cluster(PROD, "a", "b", "c");
        caches.put(cluster);
        caches.put(yaml("{kind: PlacementPolicy, metadata: {namespace: default, name: prod}, spec: %s}", policy));
        caches.put(OutageFormat.write(
                Outage.open(Cluster.of(cluster), "b", Outage.Cause.DETECTED, clock.instant(), "", ""),
                Cluster.of(cluster)));
        caches.put(Capi.in("a", Capi.LATEST.controlPlane(PROD, "first", "v1")));

        ObjectNode next = Capi.in("b", Capi.LATEST.controlPlane(PROD, "next", "v1"));

        assertThat(admission.domainOf(Capi.LATEST.ownedBy("KubeadmControlPlane", "cp", "1", next)))
                .isEqualTo(domain);
    }
}
