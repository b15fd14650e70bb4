package io.zonewarden.bench;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.testing.ControlPlane;
import java.util.List;
import java.util.Map;

/** What {@code src/bench/run} starts. Each part prints Markdown tables. */
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] arguments) {
        System.out.println(
                ControlPlane.realCrds(ApiVersion.V1BETA2).isPresent()
                        ? "The CRDs are Cluster API's own."
                        : "The CRDs are the tests' small ones, which cost the API server less than Cluster API's.");
        try {
            for (String part : parts(List.of(arguments))) {
                System.out.println("\n## " + part + "\n");
                try (Bench bench =
                        new Bench(List.of("cold", "starved").contains(part) ? FleetBurst.AS_TO_A_SERVICE : Map.of())) {
                    run(part, bench);
                }
            }
            System.exit(0);
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static List<String> parts(List<String> arguments) {
        if (arguments.isEmpty()) {
            return List.of(
                    "pods",
                    "apiserver",
                    "bursts",
                    "cold",
                    "outage",
                    "shift",
                    "workloads",
                    "fleet",
                    "survey",
                    "survey-workloads",
                    "start");
        }
        return arguments.equals(List.of("targets"))
                ? List.of("pods", "bursts", "cold", "starved", "outage")
                : arguments;
    }

    private static void run(String part, Bench bench) throws Exception {
        switch (part) {
            case "pods" -> new PodReviews(bench).run();
            case "apiserver" -> new PodCreates(bench).run();
            case "bursts" -> new MachineBursts(bench).run();
            case "cold" -> new FleetBurst(bench, false).run();
            case "starved" -> new FleetBurst(bench, true).run();
            case "outage" -> new ZoneFailure(bench).run();
            case "shift" -> new FleetShift(bench).run();
            case "workloads" -> new LargeWorkloadCluster(bench).run();
            case "fleet" -> new FleetSize(bench).run();
            case "survey" -> new SurveySpeed(bench).run();
            case "survey-workloads" -> new SurveySpeed(bench).runWithWorkloads();
            case "start" -> new StartUp(bench).run();
            case "soak" -> new Soak(bench).run();
            default ->
                throw new IllegalArgumentException(
                        "no part \"" + part
                                + "\"; use targets, or any of pods, apiserver, bursts, cold, starved, outage, shift, workloads, fleet, survey, survey-workloads, start and soak");
        }
    }
}
