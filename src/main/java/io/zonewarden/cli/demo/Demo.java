package io.zonewarden.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.quarkus.runtime.QuarkusApplication;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.PoolSpread;
import io.zonewarden.cli.plan.PlanReport;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import jakarta.enterprise.context.Dependent;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;

/** The demo's story. Everything that it prints comes from the running service's answers and its planner. */
@Dependent
public class Demo implements QuarkusApplication {
    private final PrintWriter out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
    private final DemoApiServer apiServer;
    private final CachedClusters clusters;

    Demo(DemoApiServer apiServer, CachedClusters clusters) {
        this.apiServer = apiServer;
        this.clusters = clusters;
    }

    @Override
    public int run(String... arguments) {
        Source.resource("/examples/state.yaml").objects().forEach(apiServer::store);
        Iterator<JsonNode> requests =
                Source.resource("/examples/requests.yaml").objects().iterator();

        out.println("Three control plane Machines, one after another:");
        createInTurn(requests.next(), 3);

        out.println("\nThirty workers at once, none stored until all are admitted:");
        JsonNode worker = requests.next();
        Stream.generate(() -> apiServer.review("mutate", worker)).limit(30).toList().stream()
                .map(answer -> answer.join().object())
                // Sorting waits for every answer, and makes the same Machine the oldest on every run.
                .sorted(Comparator.comparing(admitted -> Machine.of(admitted).domain()))
                .forEach(apiServer::store);
        chart(Machine.of(worker));

        out.println("\nIf b goes dark, with outage.action: Replace:");
        apiServer.store(requests.next());
        loseZone(Machine.of(worker), "b");

        out.println("\nTwo more, with b cordoned:");
        apiServer.store(requests.next());
        createInTurn(worker, 2);
        chart(Machine.of(worker));

        out.println("\nA Cluster with a mistake is refused:");
        out.println("  " + apiServer.review("validate", requests.next()).join().denial());

        out.println("\nA bare pod in a restricted namespace gets what it lacks:");
        JsonNode pod = apiServer.review("mutate", requests.next()).join().object();
        out.println("  " + pod.at("/spec/containers/0/securityContext"));
        return ExitCode.FINE;
    }

    private void createInTurn(JsonNode machine, int count) {
        for (int i = 0; i < count; i++) {
            JsonNode admitted = apiServer.review("mutate", machine).join().object();
            apiServer.store(admitted);
            String reason = Json.text(admitted.at("/metadata/annotations"), Marks.REASON);
            out.println("  " + (reason.isEmpty() ? "not placed, as ZONEWARDEN_PLACEMENT_MODE is not Assign" : reason));
        }
    }

    private void loseZone(Machine member, String domain) {
        ClusterState state = clusters.read(member.cluster()).orElseThrow();
        Preview preview = new Preview(state, Replacements.unchecked());
        preview.ifLost(domain).forEach(line -> out.println("  " + line));
        PlanReport.of(state, new PlanReport.Question(Optional.empty(), member.pool(), domain), preview)
                .pools()
                .forEach(pool -> pool.result().bars().forEach(bar -> out.println("  " + bar)));
    }

    private void chart(Machine member) {
        ClusterState state = clusters.read(member.cluster()).orElseThrow();
        PoolSpread.of(
                        PlacementConstraints.of(state),
                        MachineCounts.of(state.machines()),
                        SpreadGroup.of(member).pool(),
                        state.now())
                .bars()
                .forEach(bar -> out.println("  " + bar));
    }
}
