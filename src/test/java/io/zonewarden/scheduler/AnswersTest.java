package io.zonewarden.scheduler;

import static io.zonewarden.scheduler.ExtenderFixtures.machine;
import static io.zonewarden.scheduler.ExtenderFixtures.names;
import static io.zonewarden.scheduler.ExtenderFixtures.node;
import static io.zonewarden.scheduler.ExtenderFixtures.wholeNodes;
import static io.zonewarden.testing.Yaml.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.ThreadMXBean;
import io.netty.buffer.ByteBuf;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Values;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswersTest {
    private static final Key CLUSTER = new Key("ns", "prod");
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final List<String> DOMAINS = List.of("a", "b", "c");
    private static final String B_CORDONED = "{name: b, cordoned: true}";

    private final List<Machine> machines = new ArrayList<>(DOMAINS.stream()
            .map(domain -> Machine.of(machine(CLUSTER, domain + "1", domain)))
            .toList());

    @Test
    void dropsCordonedNodesAndSaysWhy() {
        assertThat(filter(names(List.of("a1", "b1", "stranger")), zones(B_CORDONED)))
                .isEqualTo(yaml("""
                        {Error: '', NodeNames: [a1, stranger],
                         FailedAndUnresolvableNodes: {b1: failure domain b is cordoned}}"""));
    }

    @Test
    void keepsCordonedNodesWhenThereAreNoOthers() {
        assertThat(kept(filter(names(List.of("b1")), zones(B_CORDONED)))).containsExactly("b1");
    }

    @Test
    void theMachineBeatsTheLabelAndTheLabelStandsIn() {
        machines.add(Machine.of(machine(CLUSTER, "unplaced", "")));
        ObjectNode old = node("old", "");
        old.withObject("/metadata/labels").put("failure-domain.beta.kubernetes.io/zone", "b");
        byte[] args = wholeNodes(List.of(
                node("a1", "b"), node("b1", "a"), node("loose", "b"), node("unplaced", "b"), old, node("x", "")));

        assertThat(kept(filter(args, zones(B_CORDONED)))).containsExactly("a1", "x");
    }

    @Test
    void aReplacementBeatsTheMachineWhoseNodeNameItTook() {
        ObjectNode leaving = machine(CLUSTER, "a1", "b");
        leaving.withObject("/metadata").put("deletionTimestamp", NOW.toString());
        machines.add(0, Machine.of(leaving));
        machines.add(Machine.of(leaving));

        assertThat(kept(filter(names(List.of("a1", "c1")), zones(B_CORDONED)))).containsExactly("a1", "c1");
    }

    @Test
    void returnsNodesByteForByte() {
        String node = "{ \"later\": [1.10, 1e400, \"é\\u00e9}\"],\n\"metadata\":{\"labels\":null,\"name\":\"a1\"} }";
        byte[] args =
                ("\uFEFF{\"Pod\":{\"Nodes\":1},\"nodes\":{\"items\":[ " + node + " ,\n" + node + "]}}").getBytes(UTF_8);

        assertThat(Answers.filter(ExtenderArgs.read(args), zones("")).toString(UTF_8))
                .endsWith("\"Nodes\":{\"items\":[" + node + "," + node + "]}}");
    }

    @Test
    void holdsNoSecondCopyOfTheNodes() {
        byte[] args = wholeNodes(IntStream.range(0, 300)
                .mapToObj(i -> node("n" + i, DOMAINS.get(i % 3)).put("images", "x".repeat(100_000)))
                .toList());
        ExtenderArgs read = ExtenderArgs.read(args);
        NodeScorer zones = zones(B_CORDONED);
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

        long before = threads.getCurrentThreadAllocatedBytes();
        ByteBuf answer = Answers.filter(read, zones);
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertThat(Json.parse(answer.toString(UTF_8)).at("/Nodes/items").size()).isEqualTo(200);
        assertThat(allocated).isLessThan(answer.readableBytes() / 2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                        |    | 5 5 5 5
            {name: a, weight: 2}      |    | 8 4 4 5
            {name: a, weight: 100}    |    | 10 3 3 5
            {name: b, cordoned: true} | 60 | 5 0 5 5
            {name: b, weight: 4}      | 60 | 3 1 3 5
            ''                        | 0  | 5 2 5 5
            """)
    void scoresByHealthAndWeight(String domains, Integer secondsLeftForB, String expected) {
        BackOff[] backOffs = Stream.ofNullable(secondsLeftForB)
                .map(seconds -> Values.backOff("b", NOW.plusSeconds(seconds), 1, "failed"))
                .toArray(BackOff[]::new);
        JsonNode scores = prioritize(names(List.of("a1", "b1", "c1", "stranger")), zones(domains, backOffs));

        assertThat(scores.findValuesAsText("Host")).containsExactly("a1", "b1", "c1", "stranger");
        assertThat(String.join(" ", scores.findValuesAsText("Score"))).isEqualTo(expected);
    }

    @Test
    void neverLeavesAPodWithoutNodesAndScoresStayInRange() {
        Random random = new Random(6);
        for (int round = 0; round < 500; round++) {
            List<String> cordoned =
                    DOMAINS.stream().filter(domain -> random.nextBoolean()).toList();
            NodeScorer zones = zones(String.join(
                    ",",
                    DOMAINS.stream()
                            .map(domain -> "{name: %s, weight: %d, cordoned: %s}"
                                    .formatted(domain, 1 + random.nextInt(100), cordoned.contains(domain)))
                            .toList()));
            List<ObjectNode> nodes = new ArrayList<>();
            List<ObjectNode> open = new ArrayList<>();
            for (int i = random.nextInt(6); i > 0; i--) {
                String zone = List.of("a", "b", "c", "elsewhere", "").get(random.nextInt(5));
                nodes.add(node("n" + i, zone));
                if (!cordoned.contains(zone)) {
                    open.add(node("n" + i, zone));
                }
            }
            assertThat(filter(wholeNodes(nodes), zones).at("/Nodes/items"))
                    .containsExactlyElementsOf(open.isEmpty() ? nodes : open);
            assertThat(prioritize(wholeNodes(nodes), zones))
                    .hasSameSizeAs(nodes)
                    .allSatisfy(score -> assertThat(score.get("Score").asInt()).isBetween(0, 10));
        }
    }

    private NodeScorer zones(String domains, BackOff... backOffs) {
        PlacementPolicy policy = PlacementPolicy.of(yaml("{spec: {domains: [%s]}}", domains));
        return new NodeScorer(DOMAINS, policy, List.of(backOffs), Set.of(), machines, NOW);
    }

    private static JsonNode filter(byte[] args, NodeScorer zones) {
        return Json.parse(Answers.filter(ExtenderArgs.read(args), zones).toString(UTF_8));
    }

    private static JsonNode prioritize(byte[] args, NodeScorer zones) {
        return Json.parse(Answers.prioritize(ExtenderArgs.read(args), zones).toString(UTF_8));
    }

    private static List<String> kept(JsonNode result) {
        return Json.strings(result.path("NodeNames"));
    }
}
