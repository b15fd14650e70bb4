package io.zonewarden.bench;

import java.util.List;

/** What {@code src/bench/run} starts. Each part prints Markdown tables. */
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] arguments) {
        try {
            List<String> all = List.of("pods", "apiserver", "bursts", "fleet", "start");
            for (String part : arguments.length == 0 ? all : List.of(arguments)) {
                System.out.println("\n## " + part + "\n");
                try (Bench bench = new Bench()) {
                    run(part, bench);
                }
            }
            System.exit(0);
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static void run(String part, Bench bench) throws Exception {
        switch (part) {
            case "pods" -> new PodReviews(bench).run();
            case "apiserver" -> new PodCreates(bench).run();
            case "bursts" -> new MachineBursts(bench).run();
            case "fleet" -> new FleetSize(bench).run();
            case "start" -> new StartUp(bench).run();
            case "soak" -> new Soak(bench).run();
            default ->
                throw new IllegalArgumentException(
                        "no part \"" + part + "\"; use pods, apiserver, bursts, fleet, start or soak");
        }
    }
}
