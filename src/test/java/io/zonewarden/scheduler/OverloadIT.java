package io.zonewarden.scheduler;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.LargePods;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Proxy;
import io.zonewarden.testing.RawCaller;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The webhook port and the scheduler's together, under callers that misbehave or send the most that they may. */
@Tag("slow")
class OverloadIT {
    private static final int MIB = 1 << 20;
    private static final int MEMORY_LIMIT_MIB = 512;
    private static final int MACHINES = 10_000;
    private static final String MACHINE_LIST = "GET .*/machines\\?.*limit=.*";
    private static final String FILTER = "/scheduler/" + ExtenderRig.CLUSTER + "/filter";

    @AutoClose
    private static ExtenderRig rig;

    private static ReviewClient client;

    private enum Misbehaviour {
        ABORTS_ITS_BODY,
        ABORTS_BEFORE_THE_ANSWER,
        ANNOUNCES_TOO_MUCH,
        SENDS_TOO_MUCH_IN_CHUNKS,
        STALLS,
        NEVER_READS
    }

    @BeforeAll
    static void start() throws Exception {
        rig = new ExtenderRig();
        rig.plane.kubectl("create", "namespace", "strict");
        rig.plane.kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/enforce=restricted");
        client = ReviewClient.trusting(rig.plane.certificate(), HttpClient.Version.HTTP_1_1);
    }

    @Test
    void everyAllowanceComesBackWhateverCallersDo() throws Exception {
        Random random = new Random(Long.getLong("zonewarden.seed", 1));
        byte[] nodes = nodes(12);
        byte[] pod = Json.bytes(
                Reviews.create(LargePods.withContainers("strict", 1_000)).json());
        Service service = rig.serve();
        // First, so that these two find room, and their answers are made and left unread.
        List<RawCaller> callers = new ArrayList<>(List.of(rig.rawCaller().post(FILTER, nodes), webhookCaller(service)));
        for (int pipelined = 0; pipelined < 10; pipelined++) {
            callers.get(1).post("/mutate/pods?timeout=10s", pod);
        }
        for (int i = 0; i < 48; i++) {
            boolean scheduler = random.nextBoolean();
            RawCaller caller = scheduler ? rig.rawCaller() : webhookCaller(service);
            callers.add(caller);
            String path = scheduler ? FILTER : "/mutate/pods?timeout=2s";
            byte[] body = scheduler ? ExtenderFixtures.names(List.of("node")) : pod;
            int length = 2 << random.nextInt(22);
            try {
                switch (Misbehaviour.values()[i % Misbehaviour.values().length]) {
                    case ABORTS_ITS_BODY ->
                        caller.announce(path, length)
                                .write(new byte[random.nextInt(length)])
                                .close();
                    case ABORTS_BEFORE_THE_ANSWER -> caller.post(path, body).close();
                    case ANNOUNCES_TOO_MUCH -> caller.announce(path, 33 * MIB);
                    case SENDS_TOO_MUCH_IN_CHUNKS -> caller.chunk(path, 7 * MIB + 1);
                    case STALLS -> caller.announce(path, length).write(new byte[1]);
                    case NEVER_READS -> caller.post(path, body);
                }
            } catch (IOException refusedMidway) {
                caller.close();
            }
        }

        // The callers that stalled or never read are all still connected.
        eventually(() -> assertThat(
                        service.metrics().lines().filter(line -> line.matches("zonewarden_.*_in_flight_bytes.*")))
                .hasSize(3)
                .allMatch(line -> line.endsWith(" 0.0")));
        assertThat(service.metric("zonewarden_scheduler_request_duration_seconds_count", "code=499"))
                .isPositive();
        assertThat(rig.call("filter", nodes).statusCode()).isEqualTo(200);
        assertThat(client.post(service.url() + "/mutate/pods", new String(pod) + " ".repeat(6 * MIB))
                        .statusCode())
                .isEqualTo(200);
        service.process().terminate();
        service.process().awaitExit();
        assertThat(service.log()).doesNotContain("in flight", "ERROR");
        for (RawCaller caller : callers) {
            caller.close();
        }
    }

    @Test
    void theWorstTrafficLeavesTheJvmImageRoomToSpare() throws Exception {
        assumeTrue(
                Service.command().contains("-jar") && Files.exists(Path.of("/proc/self/status")),
                "needs the jar, on Linux");
        Proxy proxy = rig.plane.own(new Proxy(rig.plane.certificate(), rig.plane.url()));
        proxy.inject(MACHINE_LIST, new Proxy.Answer(200, fleet()));
        byte[] nodes = nodes(31);
        List<Map.Entry<String, String>> reviews = worstReviews();
        Queue<Integer> schedulerCodes = new ConcurrentLinkedQueue<>();

        try (Service service = rig.serve(imageCommand(), proxy.url())) {
            AtomicInteger reviewers = new AtomicInteger(12);
            Machines.inParallel(13, 13, caller -> {
                if (caller == 0) {
                    // Without a pause, so that a call is being answered whenever a tree is at its largest.
                    while (reviewers.get() > 0) {
                        schedulerCodes.add(filter(service, nodes));
                    }
                    return;
                }
                try {
                    for (int i = 0; i < reviews.size(); i++) {
                        send(service, reviews.get((caller + i) % reviews.size()));
                    }
                } finally {
                    reviewers.decrementAndGet();
                }
            });
            // What was shed above is sent again on its own, while a scheduler's largest answer is held.
            RawCaller unread = holdAnswerTo(nodes);
            try (unread) {
                reviews.forEach(review ->
                        eventually(() -> assertThat(send(service, review)).isEqualTo(200)));
            }

            // On a busy machine an upload of this size can outlast its deadline.
            assertThat(schedulerCodes).isSubsetOf(200, 408, 429);
            assertThat(proxy.count(MACHINE_LIST)).isPositive();
            long peak = peakMebibytes(service);
            System.out.printf("peak resident memory: %d MiB%n", peak);
            assertThat(peak).isLessThan(MEMORY_LIMIT_MIB * 85 / 100);
        }
    }

    /** It is sent until it is served, since an earlier call may still hold the memory. */
    private static RawCaller holdAnswerTo(byte[] call) {
        AtomicReference<RawCaller> held = new AtomicReference<>();
        eventually(() -> {
            RawCaller caller = rig.rawCaller();
            try {
                assertThat(caller.post(FILTER, call).statusLine()).contains(" 200");
                held.set(caller);
            } catch (IOException | AssertionError refused) {
                caller.close();
                throw new AssertionError(refused);
            }
        });
        return held.get();
    }

    /** By path: the largest bodies, trees, patches and messages that the limits admit. */
    private static List<Map.Entry<String, String>> worstReviews() {
        ObjectNode longNames = LargePods.withContainers("strict", 1_000);
        longNames.at("/spec/containers").forEach(container -> ((ObjectNode) container).put("name", "n".repeat(3_000)));
        ObjectNode largestTree = LargePods.withEmptyObjects("strict", "/spec/hostAliases", 499_000);
        ObjectNode manyKeys = LargePods.withContainers("strict", 1);
        ObjectNode selector = manyKeys.withObject("/spec/nodeSelector");
        IntStream.range(0, 499_000).forEach(i -> selector.put(Integer.toString(i, Character.MAX_RADIX), "v"));
        return List.of(
                review("/validate/workloads", LargePods.inDeployment(manyKeys)),
                review("/mutate/pods", LargePods.withContainers("strict", 1_000)),
                review("/mutate/pods", LargePods.withContainers("strict", 50_000)),
                review("/validate/pods", LargePods.withContainers("strict", 20_000)),
                review("/validate/pods", LargePods.withEmptyObjects("strict", "/spec/securityContext/sysctls", 20_000)),
                review("/validate/pods", longNames),
                review("/validate/pods", largestTree),
                review("/validate/workloads", LargePods.inDeployment(largestTree)),
                review("/validate/workloads", LargePods.inDeployment(LargePods.withContainers("strict", 100_000))),
                review(
                        "/mutate/machines",
                        Capi.LATEST.machine(ExtenderRig.CLUSTER, "m").put("x", "x".repeat(6 * MIB))));
    }

    private static Map.Entry<String, String> review(String path, JsonNode object) {
        return Map.entry(
                path + "?timeout=30s", Reviews.create(object).dryRun().json().toString());
    }

    private static int send(Service service, Map.Entry<String, String> review) {
        try {
            int status = client.post(service.url() + review.getKey(), review.getValue())
                    .statusCode();
            assertThat(status).isIn(200, 408, 429);
            return status;
        } catch (UncheckedIOException hungUpAfterRefusing) {
            service.process().requireAlive();
            return 429;
        }
    }

    private static int filter(Service service, byte[] nodes) {
        try (RawCaller caller = rig.rawCaller().post(FILTER, nodes)) {
            return Integer.parseInt(caller.statusLine().split(" ")[1]);
        } catch (IOException hungUpAfterRefusing) {
            service.process().requireAlive();
            return 429;
        }
    }

    private static RawCaller webhookCaller(Service service) throws IOException {
        return new RawCaller(client.tls(), service.webhookPort());
    }

    private static byte[] nodes(int mebibytes) {
        return ExtenderFixtures.wholeNodes(IntStream.range(0, mebibytes * 64)
                .mapToObj(i -> ExtenderFixtures.node("node-" + i, "a").put("images", "x".repeat(16_000)))
                .toList());
    }

    /** A list of Machines that the API server does not hold, since creating them would take minutes. */
    private static String fleet() {
        ObjectNode list = Json.object();
        list.putObject("metadata")
                .put(
                        "resourceVersion",
                        rig.plane.api().forEach(Capi.LATEST.resource("machines"), Selection.ALL, machine -> {}));
        for (int i = 0; i < MACHINES; i++) {
            ObjectNode machine = ExtenderFixtures.machine(new Key("default", "cluster-" + i / 20), "node-" + i, "a");
            machine.withObject("/metadata").put("uid", UUID.randomUUID().toString());
            machine.withObject("/spec").put("providerID", "aws:///eu-west-1a/i-" + UUID.randomUUID());
            list.withArrayProperty("items").add(machine);
        }
        return list.toString();
    }

    /** The image's flags in a container of the manifest's size. Its AOT cache is left out: the kernel can drop it. */
    private static List<String> imageCommand() throws IOException {
        String image = Files.readString(Path.of("native/Containerfile.jvm"));
        assertThat(Files.readString(Path.of("k8s/base/deployment.yaml")))
                .contains("limits: {memory: " + MEMORY_LIMIT_MIB + "Mi}");
        List<String> usual = Service.command();
        List<String> command = new ArrayList<>(List.of("env"));
        image.lines().filter(line -> line.startsWith("ENV ")).forEach(line -> command.add(line.substring(4)));
        command.addAll(List.of(usual.get(0), "-XX:MaxRAM=" + MEMORY_LIMIT_MIB + "m"));
        Pattern.compile("-XX:(?!AOT)[^\"]+")
                .matcher(image.substring(image.indexOf("ENTRYPOINT")))
                .results()
                .map(MatchResult::group)
                .forEach(command::add);
        command.addAll(usual.subList(usual.indexOf("-jar"), usual.size()));
        return command;
    }

    private static long peakMebibytes(Service service) throws IOException {
        return Files.readAllLines(Path.of("/proc/" + service.process().pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) >> 10)
                .sum();
    }
}
