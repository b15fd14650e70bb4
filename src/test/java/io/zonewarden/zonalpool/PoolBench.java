package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Service;
import java.util.List;
import java.util.stream.Collectors;

/** One namespace of a control plane on which ZonalPools are switched on. The tests play the kubelet and Cluster API. */
record PoolBench(ControlPlane plane, Service service, String namespace) {
    static final Resource DEPLOYMENTS = ChildKind.DEPLOYMENT.versions().get(0);
    static final Resource PODS = new Resource("", "v1", "pods");

    KubeApi api() {
        return plane.api();
    }

    Key key(String name) {
        return new Key(namespace, name);
    }

    String kubectl(String words) {
        return plane.kubectl((words + " -n " + namespace).split(" ", -1));
    }

    JsonNode create(ObjectNode object) {
        object.withObject("/metadata").put("namespace", namespace);
        return Capi.create(api(), object);
    }

    void patch(Resource resource, String name, String patch) {
        api().mergePatch(resource.at(key(name)), yaml(patch));
    }

    void patchTemplate(String pool, String spec) {
        patch(ZonalPool.RESOURCE, pool, "{spec: {template: {spec: " + spec + "}}}");
    }

    JsonNode get(Resource resource, String name) {
        return api().get(resource.at(key(name))).orElseGet(Json::object);
    }

    List<JsonNode> list(Resource resource) {
        return api().list(resource, Selection.in(namespace), object -> object);
    }

    List<String> each(Resource resource, String pointer) {
        return list(resource).stream()
                .map(object -> object.at(pointer).asText())
                .toList();
    }

    List<String> uids(Resource resource) {
        return each(resource, "/metadata/uid");
    }

    /** @param spread such as "p-a=2 p-b=1" */
    void awaitSpread(Resource resource, String spread) {
        eventually(() -> assertThat(list(resource).stream()
                        .map(Child::new)
                        .map(child -> child.name() + "=" + child.desired())
                        .collect(Collectors.joining(" ")))
                .as(() -> list(ZonalPool.RESOURCE).toString())
                .isEqualTo(spread));
    }

    /** Waits until the Reconciled condition of the current generation has this in its reason or message. */
    void awaitState(String pool, String text) {
        eventually(() -> {
            JsonNode object = get(ZonalPool.RESOURCE, pool);
            assertThat(object.at("/status/observedGeneration").asLong())
                    .isEqualTo(object.at("/metadata/generation").asLong());
            Condition state = Condition.find(object, "Reconciled").orElseThrow();
            assertThat(state.reason() + ": " + state.message()).contains(text);
        });
    }

    /** Starts pods until the pool is ready. */
    void awaitReady(String pool) {
        awaitState(pool, "");
        eventually(() -> {
            startPods();
            assertThat(Condition.find(get(ZonalPool.RESOURCE, pool), "Ready").map(Condition::status))
                    .as(() -> get(ZonalPool.RESOURCE, pool).path("status").toString())
                    .contains("True");
        });
    }

    void startPods() {
        for (JsonNode pod : list(PODS)) {
            try {
                if (!pod.path("status").has("conditions")) {
                    api().mergePatch(PODS.at(Key.of(pod), "status"), yaml("""
                            status:
                              phase: Running
                              conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]
                            """));
                }
            } catch (ApiException e) {
                assertThat(e.isNotFound()).as(e.getMessage()).isTrue();
            }
        }
    }

    void makeAvailable(Resource resource, String name) {
        JsonNode child = get(resource, name);
        Capi.patchStatus(api(), child, ZonalPools.status(child));
    }

    /** Two begin, so one has begun and ended since the call. */
    void awaitFullReconciliations() {
        double before = fullReconciliations();
        eventually(() -> assertThat(fullReconciliations()).isGreaterThanOrEqualTo(before + 2));
    }

    private double fullReconciliations() {
        return service.metric(
                "zonewarden_full_reconciliations_total", "reconciler=zonalpools", "namespace=" + namespace);
    }
}
