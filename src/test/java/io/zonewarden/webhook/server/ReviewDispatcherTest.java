package io.zonewarden.webhook.server;

import static io.zonewarden.testing.Yaml.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.platform.http.Answer;
import io.zonewarden.platform.http.RefusedException;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Reviews;
import io.zonewarden.webhook.JsonPatch;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.Webhook;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ReviewDispatcherTest {
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void answersUnderTheRequestsUidWithNoPatchWhenNothingChanges() {
        ObjectNode review = review();

        assertThat(response(any -> Verdict.patch(JsonPatch.NONE), review))
                .isEqualTo(Json.object()
                        .put("uid", review.at("/request/uid").asText())
                        .put("allowed", true));
        assertThat(count("allowed")).isEqualTo(1);
    }

    @Test
    void sendsPatchWarningsAndAuditAnnotations() throws Exception {
        JsonNode response = response(
                review -> Verdict.patch(JsonPatch.on(review.object())
                                .set(List.of("a"), "b")
                                .build())
                        .warn("two\nlines \033[31m")
                        .audit("why", "because"),
                review());

        assertThat(response.path("patchType").asText()).isEqualTo("JSONPatch");
        assertThat(new String(response.path("patch").binaryValue(), UTF_8))
                .isEqualTo("[{\"op\":\"add\",\"path\":\"/a\",\"value\":\"b\"}]");
        assertThat(Json.strings(response.path("warnings"))).containsExactly("two\\u000alines \\u001b[31m");
        assertThat(response.path("auditAnnotations")).isEqualTo(yaml("why: because"));
        assertThat(count("patched")).isEqualTo(1);
    }

    @Test
    void sendsEveryCauseOfADenial() {
        JsonNode response = response(
                any -> Verdict.invalid("wrong", List.of(new Verdict.Cause("FieldValueInvalid", "spec.a", "too big"))),
                review());

        assertThat(response.path("allowed").booleanValue()).isFalse();
        assertThat(response.path("status")).isEqualTo(yaml("""
                {status: Failure, code: 422, reason: Invalid, message: wrong, details: {group: '', kind: Pod, name: p,
                 causes: [{reason: FieldValueInvalid, field: spec.a, message: too big}]}}"""));
    }

    @Test
    void aFaultInARuleLeavesTheDecisionToTheFailurePolicy() {
        Answer response = post(
                any -> {
                    throw new IllegalStateException("a secret");
                },
                "10s",
                review().toString());

        assertThat(response.status()).isEqualTo(500);
        assertThat(text(response)).doesNotContain("a secret");
        assertThat(count("error")).isEqualTo(1);
    }

    @Test
    void passesTheTimeoutOn() {
        Function<Review, Verdict> echo =
                review -> Verdict.allow().warn(review.timeout().toString());

        assertThat(text(post(echo, "1500ms", review().toString())))
                .contains(Duration.ofMillis(1500).toString());
        assertThatThrownBy(() -> ReviewDispatcher.timeout("soon"))
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        refusal -> assertThat(refusal.status()).isEqualTo(400));
    }

    static Stream<Arguments> badBodies() {
        String good = review().toString();
        return Stream.of(
                Arguments.of("", "must be a JSON object"),
                Arguments.of("[]", "must be a JSON object"),
                Arguments.of("{\"password\": hunter2}", "not valid JSON at line 1"),
                Arguments.of(good.substring(0, 60), "not valid JSON"),
                Arguments.of(good + good, "nothing after it"),
                Arguments.of("{}", "kind must be AdmissionReview"),
                Arguments.of(good.replace("k8s.io/v1", "k8s.io/v1beta1"), "admissionReviewVersions: [v1]"),
                Arguments.of(good.replace("\"uid\"", "\"id\""), "request.uid is missing"),
                Arguments.of(good.replace("CREATE", "create"), "request.operation"),
                Arguments.of(good.replace("\"object\"", "\"other\""), "request.object must be an object"),
                Arguments.of("{\"a\":" + "[".repeat(100_000), "nesting of 200 levels"),
                Arguments.of("{\"a\":[" + "{},".repeat(600_000) + "{}]}", "1000000 JSON tokens"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("badBodies")
    void refusesWhatIsNoReviewWithTheReason(String body, String reason) {
        Answer response = post(any -> Verdict.allow(), "10s", body);

        assertThat(response.status()).isEqualTo(400);
        assertThat(text(response)).contains(reason).doesNotContain("hunter2");
        assertThat(count("malformed")).isEqualTo(1);
    }

    private static ObjectNode review() {
        return Reviews.create(yaml("{apiVersion: v1, kind: Pod, metadata: {name: p}}"))
                .json();
    }

    private JsonNode response(Function<Review, Verdict> rule, JsonNode review) {
        return Json.parse(text(post(rule, "10s", review.toString()))).path("response");
    }

    private Answer post(Function<Review, Verdict> rule, String timeout, String body) {
        ReviewDispatcher webhooks = new ReviewDispatcher(List.of(Webhook.immediate("/validate/test", rule)), registry);
        return webhooks.answer(
                        webhooks.route("/validate/test"), body.getBytes(UTF_8), () -> ReviewDispatcher.timeout(timeout))
                .join();
    }

    private static String text(Answer answer) {
        return answer.body().toString(UTF_8);
    }

    private double count(String outcome) {
        return registry.get("zonewarden.reviews")
                .tag("outcome", outcome)
                .counter()
                .count();
    }
}
