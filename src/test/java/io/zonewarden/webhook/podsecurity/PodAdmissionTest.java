package io.zonewarden.webhook.podsecurity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.platform.http.RefusedException;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.testing.Reviews;
import io.zonewarden.webhook.JsonPatch;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PodAdmissionTest {
    private static final String RESTRICTED = Pods.ENFORCE + ": restricted";

    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final List<String> liveReads = new ArrayList<>();

    @Test
    void aDenialListsEveryViolationAndItsField() {
        JsonNode pod = Pods.pod(
                "strict",
                "hostPID: true, initContainers: [{name: init, securityContext: {" + Pods.HARDENED + ", runAsUser: 0}}]",
                Pods.HARDENED + ", runAsUser: 0");
        Verdict.Denied denied = (Verdict.Denied)
                ask(admission(Map.of())::validatePod, Reviews.create(pod)).outcome();

        assertThat(denied.code()).isEqualTo(403);
        assertThat(denied.message())
                .isEqualTo("violates PodSecurity \"restricted:latest\": host namespaces (hostPID=true),"
                        + " runAsUser=0 (containers \"init\", \"app\" must not set runAsUser=0). To fix: set spec.hostPID to false;"
                        + " set spec.initContainers[0].securityContext.runAsUser to a UID above 0;"
                        + " set spec.containers[0].securityContext.runAsUser to a UID above 0");
        assertThat(denied.causes())
                .extracting(Verdict.Cause::field)
                .startsWith("spec.hostPID")
                .hasSize(3);
        assertThat(registry.get("zonewarden.pod.security.violations")
                        .tags("check", "runAsUser", "level", "restricted", "outcome", "denied")
                        .counter()
                        .count())
                .isEqualTo(1);
    }

    @Test
    void aDenialNamesTheForbiddenValuesAsKubernetesDoes() {
        JsonNode pod = Pods.pod("strict", "", "seLinuxOptions: {type: spc_t, user: u}");

        assertThat(((Verdict.Denied) ask(admission(Map.of())::validatePod, Reviews.create(pod))
                                .outcome())
                        .message())
                .contains("seLinuxOptions: type \"spc_t\"; user may not be set)");
    }

    @Test
    void onlyAContainerThatGetsRunAsNonRootAndNamesNoUserIsWarnedAbout() {
        JsonNode pod = Pods.pod(
                "strict",
                "initContainers: [{name: set, securityContext: {runAsNonRoot: true}}, {name: user, securityContext: {runAsUser: 1}}]",
                "");

        assertThat(ask(admission(Map.of())::mutatePod, Reviews.create(pod)).warnings())
                .singleElement()
                .asString()
                .startsWith("zonewarden sets runAsNonRoot=true on container \"app\": ");
    }

    @Test
    void aLongListOfFixesKeepsOneForEachViolation() {
        ObjectNode pod = Pods.pod("strict", "", "");
        IntStream.range(0, 49)
                .forEach(i -> pod.withArray("/spec/containers").addObject().put("name", "c" + i));
        assertThat(((Verdict.Denied) ask(admission(Map.of())::validatePod, Reviews.create(pod))
                                .outcome())
                        .message())
                .endsWith("set spec.containers[4].securityContext.seccompProfile.type to RuntimeDefault; and 180 more");
    }

    @Test
    void warnAndAuditAdmit() {
        Verdict verdict =
                ask(admission(Map.of())::validatePod, Reviews.create(Pods.pod("watched", "hostIPC: true", "")));
        assertThat(verdict.allowed()).isTrue();
        assertThat(verdict.warnings())
                .containsExactly(
                        "would violate PodSecurity \"baseline:latest\": host namespaces (hostIPC=true)",
                        "to meet PodSecurity \"baseline:latest\": set spec.hostIPC to false");
        assertThat(verdict.audit()).containsEntry("enforce-policy", "privileged:latest");
        assertThat(verdict.audit().get("audit-violations"))
                .startsWith("would violate PodSecurity \"restricted:latest\": host namespaces");
    }

    @ParameterizedTest
    @CsvSource({
        "EXEMPT_NAMESPACES, strict, strict, namespace", "EXEMPT_USERS, tester, strict, user",
        "EXEMPT_RUNTIME_CLASSES, kata, strict, runtimeClass", "DEFAULT_ENFORCE, restricted, kube-system, namespace",
        "DEFAULT_ENFORCE, restricted, kube-public, namespace", "DEFAULT_ENFORCE, restricted, kube-node-lease, namespace"
    })
    void anExemptPodIsNeitherCheckedNorChanged(String setting, String value, String namespace, String reason) {
        PodAdmission admission = admission(Map.of(setting, value));
        Reviews review = Reviews.create(Pods.pod(namespace, "runtimeClassName: kata", ""));
        assertThat(ask(admission::validatePod, review))
                .isEqualTo(Verdict.allow().audit("exempt", reason));
        assertThat(ask(admission::mutatePod, review)).isEqualTo(Verdict.allow());
    }

    @Test
    void onlyAnUpdateOfImagesOrContainersIsChecked() {
        PodAdmission admission = admission(Map.of());
        ObjectNode before = Pods.pod("strict", "", "");
        ObjectNode labelled = before.deepCopy();
        labelled.withObject("/metadata/labels").put("a", "b");
        ObjectNode upgraded = before.deepCopy();
        upgraded.withObject("/spec/containers/0").put("image", "app:2");
        ObjectNode debugged = Pods.pod("strict", "ephemeralContainers: [{name: debug, image: d}]", "");

        assertThat(ask(admission::validatePod, Reviews.update(before, labelled)).allowed())
                .isTrue();
        assertThat(ask(admission::validatePod, Reviews.update(before, upgraded).subResource("status"))
                        .allowed())
                .isTrue();
        assertThat(ask(admission::validatePod, Reviews.update(before, upgraded)).allowed())
                .isFalse();
        assertThat(ask(admission::validatePod, Reviews.update(before, debugged).subResource("ephemeralcontainers"))
                        .allowed())
                .isFalse();
        assertThat(ask(admission::mutatePod, Reviews.update(before, upgraded))).isEqualTo(Verdict.allow());
    }

    @Test
    void reinvocationPatchesOnlyTheSidecar() {
        PodAdmission admission = admission(Map.of());
        ObjectNode bare = Pods.pod("strict", "", "");
        ObjectNode injected =
                (ObjectNode) patch(admission, Reviews.create(bare)).applyTo(bare);
        injected.withArray("/spec/containers").addObject().put("name", "sidecar");

        JsonPatch second = patch(admission, Reviews.create(injected));
        assertThat(second.operations())
                .isNotEmpty()
                .allMatch(add -> add.path().get(2).equals("1"));
        assertThat(patch(admission, Reviews.create(second.applyTo(injected))).isEmpty())
                .isTrue();
    }

    @Test
    void debuggingPatchesOnlyTheNewEphemeralContainer() {
        JsonNode before = Pods.pod("strict", "ephemeralContainers: [{name: old}]", "");
        JsonNode after = Pods.pod("strict", "ephemeralContainers: [{name: old}, {name: new}]", "");
        assertThat(patch(admission(Map.of()), Reviews.update(before, after).subResource("ephemeralcontainers"))
                        .operations())
                .isNotEmpty()
                .allMatch(add -> add.path().subList(1, 3).equals(List.of("ephemeralContainers", "1")));
    }

    @Test
    void aMirrorPodIsNotPatched() {
        ObjectNode pod = Pods.pod("strict", "", "");
        pod.withObject("/metadata/annotations").put("kubernetes.io/config.mirror", "");
        assertThat(patch(admission(Map.of()), Reviews.create(pod)).isEmpty()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"strict, true", "watched, false", "opted-in, true", "opted-out, false"})
    void theLabelOverridesWhereDefaultsGo(String namespace, boolean patched) {
        assertThat(patch(admission(Map.of()), Reviews.create(Pods.pod(namespace, "", "")))
                        .isEmpty())
                .isNotEqualTo(patched);
    }

    @Test
    void onlyAnUncachedNamespaceIsReadAndItIsNeverTakenAsPrivileged() {
        PodAdmission admission = admission(Map.of());
        for (String namespace : List.of("strict", "new", "missing", "../a")) {
            assertThat(ask(admission::validatePod, Reviews.create(Pods.pod(namespace, "", "")))
                            .allowed())
                    .isFalse();
        }
        assertThatThrownBy(() -> ask(admission::validatePod, Reviews.create(Pods.pod("unreadable", "", ""))))
                .cause()
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        refused -> assertThat(refused.status()).isEqualTo(500))
                .hasMessageContaining("no answer in time");
        assertThat(liveReads).containsExactly("new", "missing", "unreadable");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Deployment",
                "StatefulSet",
                "DaemonSet",
                "ReplicaSet",
                "ReplicationController",
                "Job",
                "CronJob",
                "PodTemplate"
            })
    void aWorkloadGetsWarnings(String kind) {
        JsonNode workload = Pods.workload(kind, Pods.pod("strict", "hostPID: true", ""));
        Verdict verdict = ask(admission(Map.of())::validateWorkload, Reviews.create(workload));
        assertThat(verdict.allowed()).isTrue();
        assertThat(verdict.warnings()).hasSize(4);
        assertThat(verdict.warnings().get(0))
                .startsWith("would violate PodSecurity \"restricted:latest\": host namespaces");
        assertThat(verdict.warnings().get(1)).matches("to meet [^;]*: set [\\w.]*template.spec.hostPID to false");
        assertThat(verdict.warnings().get(2)).startsWith("zonewarden fills in allowPrivilegeEscalation");
    }

    @Test
    void aWorkloadIsDeniedAfterDefaultsAndOnlyForANewTemplate() {
        PodAdmission admission = admission(Map.of("DENY_WORKLOADS", "true"));
        Predicate<Reviews> allowed =
                review -> ask(admission::validateWorkload, review).allowed();
        ObjectNode bare = Pods.workload("Deployment", Pods.pod("strict", "", ""));
        ObjectNode bad = Pods.workload("Deployment", Pods.pod("strict", "hostPID: true", ""));
        ObjectNode scaled = bad.deepCopy();
        scaled.withObject("/spec").put("replicas", 0);
        ObjectNode controlled = bad.deepCopy();
        controlled.withArray("/metadata/ownerReferences").addObject().put("controller", true);

        assertThat(allowed)
                .accepts(Reviews.create(bare), Reviews.update(bad, scaled), Reviews.create(controlled))
                .rejects(
                        Reviews.create(bad),
                        Reviews.update(bare, bad),
                        Reviews.create(Pods.workload("Deployment", Pods.pod("opted-out", "", ""))));
    }

    @Test
    void aBadLabelIsRefusedUnlessUnchanged() {
        PodAdmission admission = admission(Map.of());
        JsonNode bad = Pods.namespace("a", Pods.ENFORCE + ": strict");
        JsonNode relabelled = Pods.namespace("a", Pods.ENFORCE + ": strict, team: a");
        JsonNode worse = Pods.namespace("a", Pods.ENFORCE + ": stricter");

        assertThat(((Verdict.Denied) admission
                                .validateNamespace(Reviews.create(bad).review())
                                .outcome())
                        .message())
                .isEqualTo(
                        "Namespace \"a\" is invalid: metadata.labels[pod-security.kubernetes.io/enforce]: Invalid value:"
                                + " \"strict\": must be one of privileged, baseline, restricted");
        assertThat(admission
                        .validateNamespace(Reviews.update(bad, relabelled).review())
                        .allowed())
                .isTrue();
        assertThat(admission
                        .validateNamespace(Reviews.update(bad, worse).review())
                        .allowed())
                .isFalse();
    }

    private PodAdmission admission(Map<String, String> settings) {
        PodSecurity security = Pods.security(settings);
        Namespaces namespaces = new Namespaces(security, (name, timeout) -> readLive(name), Runnable::run);
        Map.of(
                        "strict",
                        RESTRICTED,
                        "watched",
                        "pod-security.kubernetes.io/warn: baseline, pod-security.kubernetes.io/audit: restricted",
                        "opted-in",
                        "zonewarden.io/pod-defaults: enabled",
                        "opted-out",
                        RESTRICTED + ", zonewarden.io/pod-defaults: disabled")
                .forEach((name, labels) -> namespaces.cache().put(Pods.namespace(name, labels)));
        return new PodAdmission(security, namespaces, registry);
    }

    private Optional<JsonNode> readLive(String name) {
        liveReads.add(name);
        return switch (name) {
            case "new" -> Optional.of(Pods.namespace(name, RESTRICTED));
            case "unreadable" -> throw new ApiException(0, "no answer in time");
            default -> Optional.empty();
        };
    }

    private static JsonPatch patch(PodAdmission admission, Reviews review) {
        return ((Verdict.Allowed) ask(admission::mutatePod, review).outcome()).patch();
    }

    private static Verdict ask(Function<Review, CompletionStage<Verdict>> rule, Reviews review) {
        return rule.apply(review.review()).toCompletableFuture().join();
    }
}
