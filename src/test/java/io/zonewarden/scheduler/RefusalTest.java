package io.zonewarden.scheduler;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zonewarden.platform.certs.Subject;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.http.RefusedException;
import io.zonewarden.platform.json.Key;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTest {
    @ParameterizedTest
    @CsvSource({
        "POST, /mutate/machines, 2, 404, use /scheduler/",
        "POST, /scheduler/ns/prod/bind, 2, 404, use /scheduler/",
        "POST, /scheduler/ns/other/filter, 2, 403, O=ns and CN=other; yours has O=ns and CN=prod",
        "POST, /scheduler/other/prod/prioritize, 2, 403, O=other and CN=prod",
        "GET, /scheduler/ns/prod/filter, , 405, use POST",
        "POST, /scheduler/ns/prod/filter, , 411, Content-Length",
        "POST, /scheduler/ns/prod/filter, 33554433, 413, nodeCacheCapable"
    })
    void aBadHead(String method, String path, String length, int status, String message) {
        assertRefused(() -> ExtenderCall.of(method, path, length, new Subject("ns", "prod")), status, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                            | the body must be
            []                                            | the body must be an object
            {"Nodes": null}                               | must have Nodes or NodeNames
            {"NodeNames": ["a"                            | cannot be read as JSON
            {"NodeNames": []} {}                          | one JSON object
            {"NodeNames": "a"}                            | NodeNames must be a list
            {"NodeNames": [1]}                            | each of NodeNames must be a string
            {"Nodes": []}                                 | Nodes must be an object
            {"Nodes": {"items": [null]}}                  | must have a metadata.name
            {"Nodes": {"items": [{"metadata": []}]}}      | metadata must be an object
            """)
    void aBadBody(String body, String message) {
        assertRefused(() -> ExtenderArgs.read(body.getBytes(UTF_8)), 400, message);
    }

    @Test
    void aBodyInAnotherEncoding() {
        assertRefused(() -> ExtenderArgs.read("{\"NodeNames\": []}".getBytes(UTF_16)), 400, "UTF-8");
    }

    @Test
    void tooManyNodes() {
        assertThat(ExtenderArgs.read(ExtenderFixtures.names(Collections.nCopies(20_000, "a")))
                        .candidates())
                .hasSize(20_000);
        assertRefused(() -> ExtenderArgs.read(ExtenderFixtures.names(Collections.nCopies(20_001, "a"))), 413, "20000");
    }

    @Test
    void longTextThatIsNotReadIsNoFault() {
        var node = ExtenderFixtures.node("a", "b");
        node.withObject("/metadata/annotations").put("long", "x".repeat(200_000));
        assertThat(ExtenderArgs.read(ExtenderFixtures.wholeNodes(List.of(node))).candidates())
                .extracting(CandidateNode::zone)
                .containsExactly("b");
    }

    @Test
    void twoClustersLeaveRoomForOthersSmallCalls() {
        MemoryLimiter limiter = new MemoryLimiter();
        limiter.take(call("first", ExtenderCall.MAX_BYTES));
        assertRefused(() -> limiter.take(call("second", 8 << 20)), 429, "retry");
        limiter.take(call("second", 2 << 20));
        assertRefused(() -> limiter.take(call("second", 1)), 429, "retry");

        for (int i = 0; i < 12; i++) {
            limiter.take(call("modest-" + i, 512 << 10));
        }
        assertRefused(() -> limiter.take(call("one-too-many", 1)), 429, "retry");
    }

    @Test
    void oneClusterCannotTakeTheWholeBudget() {
        MemoryLimiter limiter = new MemoryLimiter();
        MemoryLimiter.Charge greedy = limiter.take(call("greedy", ExtenderCall.MAX_BYTES));
        assertRefused(() -> limiter.take(call("greedy", 1)), 429, "retry");
        limiter.take(call("modest", 1));
        assertRefused(() -> limiter.take(call("large", ExtenderCall.MAX_BYTES)), 429, "retry");

        greedy.release();
        limiter.take(call("large", ExtenderCall.MAX_BYTES));
    }

    @Test
    void anAnswerCountsWhenItIsLargerThanItsCall() {
        MemoryLimiter limiter = new MemoryLimiter();
        MemoryLimiter.Charge largest = limiter.take(call("first", ExtenderCall.MAX_BYTES));
        MemoryLimiter.Charge small = limiter.take(call("second", 100 << 10));

        largest.raiseTo(ExtenderCall.MAX_BYTES + (1 << 20));
        small.raiseTo(600 << 10);
        small.raiseTo(1);
        assertRefused(() -> small.raiseTo(2 << 20), 429, "retry");
        assertThat(limiter.used()).isEqualTo(ExtenderCall.MAX_BYTES + (1 << 20) + (600 << 10));

        largest.release();
        small.release();
        assertThat(limiter.used()).isZero();
    }

    @Test
    void isOffUnlessItHasAPortOfItsOwnAndCertificates() {
        assertThat(SchedulerSettings.from(new Environment(Map.of()), Set.of())).isEmpty();
        Environment environment = new Environment(Map.of(SchedulerSettings.PORT, "9443"));
        assertThatThrownBy(() -> SchedulerSettings.from(environment, Set.of(9443)))
                .hasMessageContaining("neither the webhook nor the metrics port");
        assertThatThrownBy(() -> SchedulerSettings.from(environment, Set.of()))
                .hasMessageContaining("ZONEWARDEN_SCHEDULER_CERT_DIR");
    }

    private static ExtenderCall call(String cluster, int bytes) {
        return new ExtenderCall(new Key("ns", cluster), ExtenderCall.Verb.FILTER, bytes);
    }

    private static void assertRefused(ThrowingCallable call, int status, String message) {
        assertThatThrownBy(call)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        refusal -> assertThat(refusal.status()).isEqualTo(status));
    }
}
