package io.zonewarden.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Damaged input must give diagnostics, never an exception. For a longer run: -Dfuzz.rounds=N -Dfuzz.seed=N. */
class FuzzTest {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 2500);
    private static final List<String> SEEDS =
            List.of("""
            apiVersion: cluster.x-k8s.io/v1beta2
            kind: Cluster
            metadata: {name: prod}
            spec:
              clusterNetwork:
                pods: {cidrBlocks: [10.0.0.0/16, "fd00::/56"]}
                services: {cidrBlocks: [10.96.0.0/12, "::ffff:10.1.0.0/112"]}
                serviceDomain: cluster.local
              controlPlaneEndpoint: {host: "https://[fd01::1]", port: 6443}
              topology:
                controlPlane: {replicas: 3}
                workers: {machineDeployments: [{name: w, failureDomain: a}], machinePools: [{failureDomains: [a]}]}
            status: {failureDomains: [{name: a, controlPlane: true}]}
            """, """
            hosts:
              - &host {address: 192.0.2.1, role: master, ssh_port: "2222", labels: {a/b: c}}
              - <<: *host
                address: node.example.com
                bastion: {address: 192.0.2.9}
                taints: [{key: a, value: b, effect: NoSchedule}]
            network: {provider: custom, dns_replicas: 2, service_cidr: 10.96.0.0/12, weave: {trusted_subnets: [10.0.0.0/8]}}
            etcd: {endpoints: [e], certificate: c}
            api: {endpoint: api}
            kubelet: {cpu_cfs_quota_period: 5ms}
            """, """
            {"kind": "List", "items": [
              {"apiVersion": "v1", "kind": "Namespace",
               "metadata": {"name": "default", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}},
              {"apiVersion": "v1", "kind": "Pod", "metadata": {"annotations": {"a": "b"}},
               "spec": {"volumes": [{"name": "v", "hostPath": {}}], "securityContext": {"sysctls": [{"name": "s"}]},
                "containers": [{"ports": [{"hostPort": 80}], "securityContext": {"capabilities": {"add": ["A"]}}}]}},
              {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"labels": {"zonewarden.io/cluster-spec": "pharos"}},
               "data": {"cluster.yml": "hosts: [{address: a, role: master}]\\nname: |\\n  x"}}]}
            """, ClusterApiRulesTest.CLUSTER + ClusterApiRulesTest.WORKERS, """
            apiVersion: zonewarden.io/v1alpha1
            kind: ZonalPool
            metadata: {name: "${NAME:=pool}"}
            spec:
              domains: ${DOMAINS:=[a, b]}
              template: {apiVersion: apps/v1, kind: Deployment, metadata: {labels: {}}, spec: {template: {spec: {hostPID: true}}}}
            """);
    private static final List<String> SPLINTERS =
            List.of(("& * *host <<: ! !! !!int !<%ff> %TAG %YAML ? | >9 [ ] { } , : - ' \" \\ \\U \\x # ${A} <% {{"
                            + " \n \r \t \n---\n \n...\n \0 \u0085 \uFEFF 😀 0x 1e999 99999999999999999999 / . :: 0")
                    .split(" "));
    private static final JsonNode ODD_VALUES = Json.parse(
            "[null, true, -1, 0, 2147483647, 1e99, 0.5, \"\", \"/\", \"::/0\", [], [null], [[]], {}, {\"\": null}, {\"0\": {}}]");

    private final Random random = new Random(Long.getLong("fuzz.seed", 1));
    private final Set<Rule> reached = EnumSet.noneOf(Rule.class);

    @Test
    void damagedText() {
        for (int round = 0; round < ROUNDS; round++) {
            StringBuilder text = new StringBuilder(pick(SEEDS));
            for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
                int at = random.nextInt(text.length());
                text.replace(at, at + random.nextInt(4), random.nextInt(4) == 0 ? "" : pick(SPLINTERS));
            }
            text.setLength(random.nextInt(8) == 0 ? random.nextInt(text.length()) + 1 : text.length());
            byte[] bytes =
                    text.toString().getBytes(random.nextInt(8) == 0 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
            if (random.nextInt(8) == 0) {
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            }
            survive(Source.of(pick(List.of("f.yaml", "f.json")), new ByteArrayInputStream(bytes)), text.toString());
        }
        assertThat(reached).contains(Rule.SYNTAX, Rule.UNRENDERED_TEMPLATE, Rule.CIDR_INVALID, Rule.UNKNOWN_KEY);
    }

    @Test
    void valuesOfTheWrongType() {
        for (int round = 0; round < ROUNDS; round++) {
            ArrayNode documents =
                    Json.array().addAll(Source.of("seed", pick(SEEDS)).objects());
            List<Runnable> edits = new ArrayList<>();
            collectEdits(documents, edits);
            pick(edits).run();
            pick(edits).run();
            survive(Source.of("f", documents.toString()), documents.toString());
        }
        assertThat(reached).contains(Rule.INVALID_VALUE, Rule.MISSING_FIELD, Rule.POD_SECURITY, Rule.ENDPOINT_INVALID);
    }

    private void collectEdits(JsonNode node, List<Runnable> edits) {
        JsonNode odd = ODD_VALUES.get(random.nextInt(ODD_VALUES.size())).deepCopy();
        if (node instanceof ObjectNode object) {
            object.fieldNames().forEachRemaining(name -> edits.add(() -> object.set(name, odd)));
        } else if (node instanceof ArrayNode array) {
            edits.add(() -> array.insert(0, odd));
        }
        node.forEach(child -> collectEdits(child, edits));
    }

    private void survive(Source source, String text) {
        try {
            Checks.diagnostics(source, false)
                    .forEach(found -> reached.add(found.finding().rule()));
        } catch (RuntimeException e) {
            throw new AssertionError("crashed on:\n" + text, e);
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
