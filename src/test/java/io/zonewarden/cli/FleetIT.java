package io.zonewarden.cli;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Planned maintenance, on a real API server. Each test has Clusters of its own. */
class FleetIT {
    private static final Capi CAPI = Capi.LATEST;
    /** No full reconciliation may make up for a missed change. */
    private static final Map<String, String> VARIABLES = Map.of("ZONEWARDEN_RESYNC_PERIOD", "1h");

    @AutoClose
    private static ControlPlane plane;

    private static Machines machines;
    private static Installation installation;
    private static Service service;

    @BeforeAll
    static void start() throws IOException {
        plane = new ControlPlane();
        plane.installClusterApi(ApiVersion.V1BETA2);
        machines = new Machines(plane.api(), CAPI);
        installation = new Installation(plane);
        service = installation.serve(VARIABLES);
    }

    @AfterEach
    void deletePolicies() {
        for (Resource kind : List.of(FleetPolicy.RESOURCE, PlacementPolicy.RESOURCE)) {
            plane.api()
                    .forEach(
                            kind,
                            Selection.ALL,
                            policy -> plane.api()
                                    .delete(kind.at(Key.of(policy)), Json.text(policy.at("/metadata/uid")), ""));
        }
    }

    @Test
    void aFleetCordonHoldsForTheSelectedClustersAndNewOnesAndIsLiftedOnlyForTheFleet() {
        Key paris = cluster("paris", "eu", "a", "b");
        cluster("lacking", "eu", "x");

        assertThat(run("cordon --fleet a -l region=eu --reason power").orThrow())
                .isEqualTo("a of the Clusters with region=eu cordoned (power)\n");
        Key rome = cluster("rome", "eu", "a", "b");

        eventually(() -> assertThat(kubectl("get fleetpolicies --no-headers"))
                .containsPattern("maintenance-\\w+ +3 +0 +a +True"));
        assertThat(machines.create(CAPI.worker(rome, "w-", "md"))).isEqualTo("b");
        assertThat(machines.create(CAPI.controlPlane(paris, "cp-", "v1.34.0"))).isEqualTo("b");
        assertThat(machines.create(CAPI.worker(cluster("boston", "us", "a", "b"), "w-", "md")))
                .isEqualTo("a");
        assertThat(run("status rome").orThrow())
                .containsPattern("a is cordoned by FleetPolicy maintenance-\\w+ \\(power\\)");
        eventually(
                () -> assertThat(events("rome")).singleElement().asString().startsWith("DomainCordoned a is cordoned"));
        assertThat(events("lacking")).isEmpty();

        Subprocess.Result one = run("uncordon rome a");
        assertThat(one.exitCode()).isEqualTo(2);
        assertThat(one.err()).contains("is still cordoned by FleetPolicy maintenance-");

        run("uncordon --fleet a").orThrow();

        assertThat(kubectl("get fleetpolicies -o name")).isEmpty();
        eventually(() -> assertThat(events("rome")).contains("DomainUncordoned a is no longer cordoned"));
    }

    @Test
    void aMisspeltDomainIsWarnedOfAndSettingsSayWhereTheyCameFrom() {
        cluster("milan", "south", "a", "b");
        eventually(() -> assertThat(service.metrics()).contains("zonewarden_machines{cluster=\"milan\""));
        kubectl("label namespace default tier=gold");
        Subprocess.Result applied = plane.tryApply("""
                apiVersion: zonewarden.io/v1alpha1
                kind: FleetPolicy
                metadata: {name: gold}
                spec:
                  namespaceSelector: {matchExpressions: [{key: tier, operator: Exists}]}
                  scaleDown: Balanced
                  domains: [{name: a, weight: 2}, {name: bb}]
                ---
                apiVersion: zonewarden.io/v1alpha1
                kind: PlacementPolicy
                metadata: {name: milan}
                spec: {domains: [{name: a, weight: 3}, {name: aa}]}
                """);

        applied.orThrow();
        assertThat(applied.err())
                .contains(
                        "Warning: spec.domains[1].name: \"aa\" is not a failure domain of Cluster default/milan; use one of a, b");
        assertThat(run("status milan").orThrow())
                .contains(
                        "From PlacementPolicy default/milan: domains[a].weight=3\n",
                        "From FleetPolicy gold: scaleDown=Balanced\n");
        eventually(() -> assertThat(kubectl("get fleetpolicy gold -o jsonpath={.status.unknownDomains}"))
                .isEqualTo("[\"bb\"]"));
        assertThat(plane.tryApply("""
                apiVersion: zonewarden.io/v1alpha1
                kind: FleetPolicy
                metadata: {name: all}
                spec: {domains: [{name: z}]}
                """).err())
                .contains("Warning: spec.domains[0].name: \"z\" is not a failure domain of any selected Cluster");
    }

    @Test
    void aCordonEndsOnTimeWithNobodyWatchingAndAcrossARestart() {
        cluster("timed", "us", "a", "b", "c");
        run("cordon timed b --for 1h").orThrow();
        run("cordon timed a --for 3s").orThrow();
        eventually(() -> assertThat(kubectl("get placementpolicy timed --no-headers"))
                .containsPattern("^timed +b +20\\S+Z +True"));
        eventually(() -> assertThat(events("timed")).anyMatch(event -> event.startsWith("DomainCordoned b ")));
        run("cordon timed c").orThrow();
        eventually(() -> assertThat(events("timed")).anyMatch(event -> event.startsWith("DomainCordoned c ")));

        service.close();
        kubectl("delete lease zonewarden-leader -n " + Installation.NAMESPACE);
        run("cordon timed b --for 1s").orThrow();
        service = installation.serve(VARIABLES);

        eventually(() -> assertThat(events("timed"))
                .anyMatch(event -> event.startsWith("DomainUncordoned b is no longer cordoned; it was cordoned by")));
        assertThat(events("timed"))
                .filteredOn(event -> event.startsWith("DomainCordoned c "))
                .hasSize(1);
        assertThat(Json.parse(run("status timed -o json").orThrow())
                        .at("/clusters/0/policy/cordons")
                        .findValuesAsText("domain"))
                .containsExactly("c");
    }

    @Test
    void mistakesChangeNothingAndNameTheRemedy() {
        cluster("oslo", "north", "a", "b");
        cluster("thule", "north", "x");
        Map.of(
                        "cordon oslo", "give either CLUSTER DOMAIN, or --fleet DOMAIN",
                        "cordon oslo a -l region=north", "give either CLUSTER DOMAIN, or --fleet DOMAIN",
                        "cordon oslo --fleet a", "give either CLUSTER DOMAIN, or --fleet DOMAIN",
                        "cordon --fleet a -l region=ue", "no Cluster is selected",
                        "cordon --fleet a -n other", "no Cluster is selected",
                        "cordon --fleet c -l region=north", "no selected Cluster publishes \"c\"; use one of [a, b, x]",
                        "cordon oslo a --for 2d", "--for: \"2d\" is not a duration")
                .forEach((command, message) -> assertThat(run(command))
                        .returns(2, Subprocess.Result::exitCode)
                        .satisfies(result -> assertThat(result.err()).contains(message)));
        assertThat(run("status oslo").orThrow()).doesNotContain("ordoned");
    }

    @Test
    void drainRefusesTheLastDomainAndADryRunChangesNothing() {
        poolWithStayers("dry");
        cluster("lonely", "us", "x");

        assertThat(run("drain lonely x").err())
                .contains("nothing was changed, as x is the last eligible domain of default/lonely");
        assertThat(run("drain --fleet x").exitCode()).isEqualTo(2);
        assertThat(run("drain dry c --dry-run").orThrow())
                .containsPattern("dry-c2 +(next|waiting)")
                .containsPattern("dry-c3 +unmovable .*stay")
                .containsPattern("dry-cp +unmovable .*control plane")
                .endsWith("1 Machine to move out of c in 1 Cluster; 2 cannot be moved.\n");
        assertThat(run("status dry").orThrow() + run("status lonely").orThrow()).doesNotContain("drained");
    }

    @Test
    void drainFollowsItsMachinesAndExitsOneWhileAWorkerStays() {
        poolWithStayers("pool");
        CompletableFuture<Subprocess.Result> drain = CompletableFuture.supplyAsync(() -> run("drain pool c"));
        eventually(() -> assertThat(kubectl("get placementpolicy pool")).contains("c: 2 left"));
        assertThat(drain).isNotDone();

        // No MachineSet controller runs here to make a replacement.
        kubectl("delete machine pool-c2");

        assertThat(drain.join())
                .returns(1, Subprocess.Result::exitCode)
                .satisfies(result -> assertThat(result.out()).endsWith("1 worker stayed in c.\n"));
        kubectl("delete machine pool-c3");
        assertThat(Json.parse(run("drain pool c -o json").orThrow()).findValuesAsText("name"))
                .containsExactly("pool-cp");
        kubectl("wait placementpolicy/pool --for=condition=Drained --timeout=60s");
        eventually(() -> assertThat(events("pool"))
                .map(event -> event.split(" ")[0])
                .containsExactlyInAnyOrder("DomainDraining", "DomainDrained"));
    }

    @Test
    void aWorkerOfUnknownZoneKeepsADrainFromLookingDone() {
        PoolObjects pool = new PoolObjects(CAPI, "old", "{mode: 'Off'}", "ab");
        pool.machines
                .get(0)
                .withObject("/spec")
                .put("providerID", "vsphere://1")
                .remove("failureDomain");
        pool.create(plane.api());

        assertThat(run("drain old c --service-namespace " + Installation.NAMESPACE))
                .returns(1, Subprocess.Result::exitCode)
                .satisfies(result -> assertThat(result.out())
                        .containsPattern("old-a0 +unmovable +its zone is unknown")
                        .endsWith("1 worker may have stayed in c.\n"));
        eventually(() -> assertThat(kubectl("get placementpolicy old")).contains("c: 1 left"));
        run("uncordon old c --service-namespace " + Installation.NAMESPACE).orThrow();
    }

    @Test
    void aDomainThatVanishesInMidDrainIsNotTakenForEmpty() {
        PoolObjects pool = new PoolObjects(CAPI, "hiccup", "{mode: Audit}", "abc").create(plane.api());
        CompletableFuture<Subprocess.Result> drain = CompletableFuture.supplyAsync(() -> run("drain hiccup c"));
        eventually(() -> assertThat(kubectl("get placementpolicy hiccup")).contains("c: 1 left"));

        Capi.patchStatus(
                plane.api(), pool.cluster, CAPI.cluster(pool.key, "a", "b").path("status"));
        kubectl("annotate machine hiccup-c2 zonewarden.io/stay=true");

        assertThat(drain.join()).returns(1, Subprocess.Result::exitCode);
    }

    @Test
    void aTimedDrainLeavesAStandingCordonAndItsReason() {
        cluster("standing", "us", "a", "b");
        run("cordon standing a --reason rats").orThrow();

        run("drain standing a --for 1s --reason power --no-wait").orThrow();

        eventually(() -> assertThat(run("status standing").orThrow())
                .contains("a is cordoned by PlacementPolicy default/standing (rats)")
                .doesNotContain("drained"));
    }

    @Test
    void everyTimeThatTheApiServerAcceptsEndsADrain() {
        cluster("times", "us", "a", "b");
        for (String time : List.of(
                "2020-01-01T00:00:00,5+00:00",
                "2020-01-01t00:00:00.1234567891z",
                "2020-01-01T00:00:00x1-99:99",
                "2020-01-01T00:00:00Ztea")) {
            plane.store(List.of(yaml(
                    "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {namespace: default, name: times}, spec: {domains: [{name: a, drain: true, until: '%s'}, {name: b, cordoned: true, until: '%s'}]}}",
                    time, time.replace("2020", "2999"))));

            assertThat(run("status times").orThrow()).as(time).contains("Cordoned: b\n", " until 2999-01-0");
        }
    }

    @Test
    void theLastDomainThatWorksCannotBeClosedWhileAnotherIsOut() {
        PoolObjects pool = new PoolObjects(CAPI, "stranded", "{}", "abc");
        pool.cluster.withObject("/metadata/labels").put("region", "west");
        PoolObjects.silence(pool.machines.get(1));
        pool.create(plane.api());
        run("cordon stranded a").orThrow();

        for (String command :
                List.of("cordon stranded c", "drain stranded c --no-wait", "cordon --fleet c -l region=west")) {
            Subprocess.Result refused = run(command);

            assertThat(refused.exitCode()).as(command).isEqualTo(2);
            assertThat(refused.err())
                    .contains(
                            "nothing was changed, as c is the last open domain that works in default/stranded (out: b)");
        }
        assertThat(run("status stranded").orThrow()).contains("Cordoned: a\n");
        run("cordon stranded b").orThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"PlacementPolicy", "FleetPolicy"})
    void aKeepForOfZeroIsRefused(String kind) {
        String policy = "{apiVersion: zonewarden.io/v1alpha1, kind: " + kind
                + ", metadata: {name: brief}, spec: {outage: {keepFor: %s}}}";

        assertThat(plane.tryApply("---\n" + policy.formatted("0h0s")).err()).contains("spec.outage.keepFor");
        plane.apply("---\n" + policy.formatted("0h10s"));
    }

    /** Of its three Machines in c, one is annotated to stay and one is of the control plane. */
    private static void poolWithStayers(String name) {
        PoolObjects pool = new PoolObjects(CAPI, name, "{}", "abcc");
        PoolObjects.annotate(pool.machines.get(3), "zonewarden.io/stay", "true");
        pool.create(plane.api());
        machines.create(Capi.in("c", CAPI.controlPlane(pool.key, name + "-cp", "v1.34.0")));
    }

    private static Key cluster(String name, String region, String... domains) {
        Key key = new Key("default", name);
        ObjectNode cluster = CAPI.cluster(key, domains);
        cluster.withObject("/metadata/labels").put("region", region);
        Capi.create(plane.api(), cluster);
        return key;
    }

    /** Those about cordons and drains, each as its reason and its message. */
    private static List<String> events(String cluster) {
        return Json.parse(kubectl("get events -o json --field-selector involvedObject.name=" + cluster))
                .path("items")
                .valueStream()
                .map(event -> Json.text(event, "reason") + " " + Json.text(event, "message"))
                .filter(event -> event.startsWith("Domain"))
                .toList();
    }

    private static String kubectl(String command) {
        return plane.kubectl(command.split(" "));
    }

    private static Subprocess.Result run(String command) {
        return InProcess.run(plane, command.split(" "));
    }
}
