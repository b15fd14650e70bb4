package io.zonewarden.cli;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The day-two commands, against a real API server and no service. */
class CommandsIT {
    private static final Capi CAPI = Capi.LATEST;

    @AutoClose
    private static ControlPlane plane;

    private static Machines machines;

    @BeforeAll
    static void start() throws Exception {
        plane = ControlPlane.shared();
        plane.kubectl("apply", "-f", "k8s/crds");
        plane.installClusterApi(ApiVersion.V1BETA2);
        machines = new Machines(plane.api(), CAPI);
        Key prod = machines.cluster("prod", "a", "b", "c");
        List.of("a", "a", "b").forEach(in -> machines.create(Capi.in(in, CAPI.controlPlane(prod, "cp-", "v1.34.0"))));
        List.of("a", "a", "a", "c").forEach(in -> machines.create(Capi.in(in, CAPI.worker(prod, "w-", "md"))));
    }

    @Test
    void statusDrawsEachPoolAndExitsZeroWhateverItFinds() {
        assertThat(run("status", "prod").orThrow()).isEqualTo("""
                Cluster default/prod
                  SufficientNodes: not reported
                  control-plane: skew 2, loses quorum with a
                    a  ██ 2
                    b  █ 1
                    c  0
                  MachineDeployment/md: skew 3
                    a  ███ 3
                    b  0
                    c  █ 1
                """);
        JsonNode prod =
                Json.parse(run("status", "prod", "-A", "-o", "json").orThrow()).at("/clusters/0");
        assertThat(prod.path("controlPlane")).isEqualTo(yaml("{survivesLossOfAnyDomain: false, quorumDependsOn: [a]}"));
        assertThat(prod.at("/pools/1/domains/0")).isEqualTo(yaml("{name: a, machines: 3}"));
    }

    @Test
    void planGivesTheSameAnswerLiveAndFromADump() {
        String live = run("plan", "prod", "--pool", "md", "-o", "json").orThrow();
        String dump = plane.kubectl("get", "clusters,machines,placementpolicies", "-o", "yaml");

        assertThat(Json.parse(live).at("/clusters/0/pools/0/next").findValuesAsText("domain"))
                .containsExactly("b", "c", "b");
        assertThat(Service.run(Map.of(), dump, "plan", "prod", "--pool", "md", "-o", "json", "-f", "-")
                        .orThrow())
                .isEqualTo(live);
    }

    @Test
    void planShowsTheLossOfADomain() {
        assertThat(run("plan", "prod", "--lose", "a").orThrow())
                .contains("Without a the control plane keeps 1 of 3, and loses its quorum.")
                .contains("MachineDeployment/md: loses 3 Machines", "1. b: fewest Machines of this revision")
                .endsWith("    b  ██ 2\n    c  ██ 2\n");
    }

    @Test
    void planListsMovesAndSaysWhatStopsThem() {
        Key cluster = machines.cluster("uneven", "a", "b", "c");
        for (String domain : List.of("a", "a", "a", "c", "c", "c")) {
            machines.create(Capi.in(domain, CAPI.ownedBy("MachineSet", "ms", "1", CAPI.worker(cluster, "u-", "md"))));
        }

        JsonNode moves =
                Json.parse(run("plan", "uneven", "-o", "json").orThrow()).at("/clusters/0/pools/0/moves");

        assertThat(moves.findValuesAsText("from")).containsExactlyInAnyOrder("a", "c");
        assertThat(moves.findValuesAsText("to")).containsOnly("b");
        assertThat(moves.findValuesAsText("hindrance")).allMatch(text -> text.contains("rebalance.enabled"));
    }

    @Test
    void aPoolThatItsTemplateKeepsInOneDomainHasNoSkew() {
        Key cluster = machines.cluster("zonal", "a", "b", "c");
        ObjectNode deployment = CAPI.scalable("MachineDeployment", cluster, "in-a", 2);
        deployment.withObject("/spec/template/spec").put("failureDomain", "a");
        Capi.create(plane.api(), deployment);
        List.of("z-0", "z-1").forEach(name -> machines.create(Capi.in("a", CAPI.worker(cluster, name, "in-a"))));

        assertThat(run("status", "zonal").orThrow()).endsWith("MachineDeployment/in-a: skew 0\n    a  ██ 2\n");
    }

    @Test
    void cordonAndUncordonKeepTheRestOfThePolicy() {
        Key cluster = machines.cluster("steered", "a", "b");
        assertThat(run("cordon", "steered", "b").orThrow()).isEqualTo("b of Cluster default/steered cordoned\n");
        plane.api()
                .mergePatch(
                        PlacementPolicy.RESOURCE.at(cluster),
                        yaml("spec: {mode: Audit, domains: [{name: b, cordoned: true}, {name: a, weight: 3}]}"));
        assertThat(run("cordon", "steered", "a").err()).contains("every domain is cordoned");
        assertThat(run("status", "steered").orThrow()).contains("Cordoned: a, b");
        assertThat(run("cordon", "steered", "a").orThrow()).contains("already cordoned");

        run("uncordon", "steered", "a").orThrow();
        run("uncordon", "steered", "b").orThrow();
        assertThat(plane.api()
                        .get(PlacementPolicy.RESOURCE.at(cluster))
                        .orElseThrow()
                        .path("spec"))
                .isEqualTo(yaml("{mode: Audit, domains: [{name: a, weight: 3}]}"));
    }

    @Test
    void mistakesExitTwoWithTheRemedy() {
        Map<List<String>, String> mistakes = Map.of(
                List.of("cordon", "prod", "z"), "does not publish \"z\"; use one of [a, b, c]",
                List.of("status", "prod", "-n", "other"), "no Cluster \"prod\" in namespace other",
                List.of("plan", "prod", "--lose", "z"), "use one of [a, b, c]",
                List.of("plan", "-f", "absent.yaml"), "no such file");
        mistakes.forEach((arguments, message) -> {
            Subprocess.Result result = run(arguments.toArray(String[]::new));

            assertThat(result.exitCode()).isEqualTo(2);
            assertThat(result.err())
                    .startsWith("zonewarden: ")
                    .contains(message)
                    .hasLineCount(1);
        });
    }

    private static Subprocess.Result run(String... arguments) {
        return InProcess.run(plane, arguments);
    }
}
