package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Pod reviews sent straight to each contender, which has one core to itself. */
record PodReviews(Bench bench) {
    private static final int SECONDS = 2;

    private record Trial(Contender contender, BenchPods pod, Wrk wrk) {
        String[] name(String measure) {
            return new String[] {contender.name(), pod.name(), measure};
        }
    }

    void run() throws IOException {
        bench.pinContenders();
        List<Contender> contenders = new ArrayList<>(bench.ours());
        Peers peers = new Peers(bench);
        contenders.add(peers.floor());
        peers.kubernetesWebhook().ifPresent(contenders::add);
        peers.opa().ifPresent(contenders::add);
        peers.kyverno().ifPresent(contenders::add);
        List<Trial> trials = trials(contenders);
        // With a second core the JIT compilers are done by the end of the warm-up.
        contenders.forEach(contender -> contender.allowCores("0,1"));
        for (int pass = 0; pass < 3; pass++) {
            for (Trial trial : trials) {
                if (trial.contender().jvm() || pass == 0) {
                    trial.wrk().saturate(trial.contender().jvm() ? 3 : 1);
                }
            }
        }
        contenders.forEach(contender -> contender.allowCores("0"));
        Samples samples = new Samples();
        for (int round = 0; round < Bench.ROUNDS; round++) {
            for (Trial trial : trials) {
                measure(trial, samples);
            }
        }
        report(trials, samples);
    }

    private List<Trial> trials(List<Contender> contenders) throws IOException {
        Map<BenchPods, JsonNode> reviews = new EnumMap<>(BenchPods.class);
        List<Trial> trials = new ArrayList<>();
        for (BenchPods pod : BenchPods.values()) {
            reviews.put(pod, pod.review(bench.plane));
            System.out.println(pod + " review: " + Json.bytes(reviews.get(pod)).length + " bytes");
            for (Contender contender : contenders) {
                boolean floor = contender.name().equals(Bench.FLOOR);
                if (contender.ours() || pod == BenchPods.ALLOWED || (pod == BenchPods.DENIED && !floor)) {
                    String url = contender.url()
                            + (pod == BenchPods.DEFAULTED ? "/mutate/pods" : contender.validationPath());
                    JsonNode response = Json.parse(bench.client
                                    .post(url, reviews.get(pod).toString())
                                    .body())
                            .path("response");
                    assertThat(response.path("allowed").asText())
                            .as("%s on %s: %s", contender.name(), pod, response)
                            .isEqualTo(String.valueOf(pod != BenchPods.DENIED));
                    assertThat(response.has("patch")).isEqualTo(pod == BenchPods.DEFAULTED);
                    trials.add(new Trial(contender, pod, new Wrk(url, reviews.get(pod), "", true)));
                }
            }
        }
        return trials;
    }

    private static void measure(Trial trial, Samples samples) throws IOException {
        double cpu = trial.contender().usage().cpuSeconds();
        Wrk.Result full = trial.wrk().saturate(SECONDS);
        samples.add((trial.contender().usage().cpuSeconds() - cpu) * 1e6 / full.requests(), trial.name("cpu"));
        samples.add(full.perSecond(), trial.name("rate"));
        samples.add(full.p50Millis(), trial.name("p50"));
        samples.add(full.p99Millis(), trial.name("p99"));
        if (trial.pod() == BenchPods.ALLOWED) {
            Wrk.Result half = trial.wrk().pace(SECONDS + 1, full.perSecond() / 2);
            samples.add(half.perSecond(), trial.name("half rate"));
            samples.add(half.p50Millis(), trial.name("half p50"));
            samples.add(half.p99Millis(), trial.name("half p99"));
        }
    }

    /** "" if that peer was not run on this pod. */
    private static String against(String peer, Trial trial, List<Trial> trials, Samples samples) {
        return trials.stream()
                .filter(other -> other.contender().name().equals(peer) && other.pod() == trial.pod())
                .map(other -> number(2, samples.median(trial.name("rate")) / samples.median(other.name("rate"))))
                .findFirst()
                .orElse("");
    }

    private static void report(List<Trial> trials, Samples samples) throws IOException {
        Samples.header(
                "Pod",
                "Contender",
                "Reviews/s",
                "p50 ms",
                "p99 ms",
                "CPU µs/review",
                "Against the floor",
                "Against Kubernetes' webhook");
        trials.forEach(trial -> Samples.row(
                trial.pod().name().toLowerCase(Locale.ROOT),
                trial.contender().name(),
                samples.spread(0, trial.name("rate")),
                number(2, samples.median(trial.name("p50"))),
                number(1, samples.median(trial.name("p99"))),
                number(0, samples.median(trial.name("cpu"))),
                against(Bench.FLOOR, trial, trials, samples),
                against(Peers.KUBERNETES, trial, trials, samples)));
        Samples.header("Contender", "Half load, reviews/s", "p50 ms", "p99 ms", "Peak RSS MB");
        Map<String, Double> bars = new LinkedHashMap<>();
        for (Trial trial : trials) {
            if (trial.pod() == BenchPods.ALLOWED) {
                bars.put(trial.contender().name(), samples.median(trial.name("rate")));
                Samples.row(
                        trial.contender().name(),
                        number(0, samples.median(trial.name("half rate"))),
                        number(2, samples.median(trial.name("half p50"))),
                        samples.spread(1, trial.name("half p99")),
                        number(0, trial.contender().usage().megabytes("VmHWM")));
            }
        }
        BarChart.write(Path.of("target/performance.svg"), "Pod reviews a second, on one core", bars);
    }
}
