package io.zonewarden.resilience.health;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Values;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** A Cluster on a real management cluster, and what Cluster API's controllers would do for it. */
record Tenant(KubeApi api, Capi capi, Key key) {
    static Tenant create(KubeApi api, Capi capi, String name) {
        Tenant tenant = new Tenant(api, capi, new Key("default", name));
        Capi.create(api, capi.cluster(tenant.key(), "a", "b", "c"));
        return tenant;
    }

    JsonNode object() {
        return api.get(capi.resource("clusters").at(key)).orElseThrow();
    }

    void deployment(int replicas) {
        ObjectNode deployment = capi.scalable("MachineDeployment", key, key.name(), replicas);
        Capi.create(api, deployment.set("status", yaml("observedGeneration: 1")));
    }

    /** @param domain "" to have it placed */
    JsonNode machine(String name, String domain) {
        ObjectNode machine = capi.worker(key, name, key.name());
        machine.withObject("/spec/bootstrap").put("dataSecretName", "data");
        return Capi.create(api, domain.isEmpty() ? machine : Capi.in(domain, machine));
    }

    /** Its Node has the Machine's name. */
    void join(JsonNode machine) {
        Capi.patchStatus(
                api, machine, yaml("nodeRef: {name: %s}", Key.of(machine).name()));
    }

    void delete(JsonNode object) {
        api.delete(Capi.resourceOf(object).at(Key.of(object)), Json.text(object.at("/metadata/uid")), "");
    }

    void kubeconfig(String text) {
        ObjectNode secret =
                yaml("{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: %s-kubeconfig}}", key.name());
        secret.putObject("data").put("value", text.getBytes(StandardCharsets.UTF_8));
        api.apply(Resource.SECRETS.at(Key.of(secret)), "test", secret);
    }

    void awaitCondition(String status, String reason, String... phrases) {
        eventually(() -> assertThat(Condition.find(object(), "SufficientNodes")).hasValueSatisfying(condition -> {
            assertThat(condition.status() + " " + condition.reason())
                    .as(condition.message())
                    .isEqualTo(status + " " + reason);
            List.of(phrases).forEach(phrase -> assertThat(condition.message()).contains(phrase));
        }));
    }

    /** The domain that a dry run gives a new Machine. */
    String nextDomain() {
        JsonNode next = api.dryRun(capi.resource("machines"), capi.worker(key, "dry", key.name()), warning -> {});
        return Json.text(next.at("/spec/failureDomain"));
    }

    List<BackOff> backOffs() {
        return Values.backOffs(api, Cluster.of(object()));
    }

    /** Each as "type reason". */
    List<String> events() {
        return api.list(
                Resource.EVENTS,
                new Selection(key.namespace(), "", "involvedObject.name=" + key.name(), false),
                event -> Json.text(event, "type") + " " + Json.text(event, "reason"));
    }
}
