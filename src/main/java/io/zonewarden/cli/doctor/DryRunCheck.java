package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A dry-run create really reaches us. The webhooks fail open, so its success proves nothing. Each probe has a harmless
 * mistake of which only our webhook warns, and that warning is the proof. It needs no Cluster, and holds in every mode.
 */
final class DryRunCheck {
    private static final String NAME = "zonewarden-doctor";

    /** @param proof part of the warning that our webhook answers with */
    private record Probe(Resource resource, ObjectNode object, String proof) {}

    /** @param refusal another webhook, or a quota, may refuse the probe before or after us */
    private record Answer(boolean reachedUs, Optional<ApiException> refusal) {}

    private DryRunCheck() {}

    static Diagnosis run(Evidence evidence, Phase phase) {
        boolean mutating = phase == Phase.MUTATING;
        String kind = mutating ? "Machine" : "PlacementPolicy";
        Optional<Resource> resource =
                mutating ? evidence.machineResource() : evidence.api().firstServed(List.of(PlacementPolicy.RESOURCE));
        JsonNode webhook =
                evidence.webhook(phase, mutating ? "machines" : "policies").orElse(null);
        if (evidence.webhook(phase, "machines").isEmpty()) {
            return Diagnosis.skipped("no webhook for Machines is registered");
        }
        if (mutating && resource.isEmpty()) {
            return Diagnosis.skipped("the cluster does not serve Cluster API yet");
        }
        if (resource.isEmpty() || webhook == null) {
            return Diagnosis.warning(
                    "not tried, as it takes the kind " + kind + " and our webhook for it",
                    "apply the manifests or chart of this version, with the CRDs");
        }
        String namespace = namespaceFor(webhook, evidence);
        Probe probe = mutating ? machine(resource.get(), namespace) : policy(namespace);
        satisfy(LabelSelector.of(webhook.path("objectSelector")), probe.object());
        return judge(
                evidence.api(), probe, "a dry-run " + kind + " in namespace " + namespace, Json.text(webhook, "name"));
    }

    private static Diagnosis judge(KubeApi api, Probe probe, String sent, String webhook) {
        String success = sent + " came back through " + webhook;
        if (send(api, probe).reachedUs()) {
            return Diagnosis.ok(success);
        }
        Answer second = send(api, probe);
        if (second.reachedUs()) {
            return Diagnosis.warning(
                    success + ", but only at the second try",
                    "run doctor again. If this repeats, a replica is slow or cannot be reached");
        }
        String refusal = second.refusal().map(ApiException::getMessage).orElse("");
        if (!refusal.isEmpty() && !refusal.contains("\"" + webhook + "\"")) {
            throw second.refusal().orElseThrow();
        }
        return Diagnosis.fault(
                sent + (refusal.isEmpty() ? " was admitted without an answer from " + webhook : " failed: " + refusal),
                "mend any fault above. Otherwise the API server cannot reach the pods' webhook port: check firewalls,"
                        + " NetworkPolicies, its client certificate, and whether the pods need hostNetwork. Its log has"
                        + " the cause, under \"failed calling webhook\"");
    }

    private static Answer send(KubeApi api, Probe probe) {
        List<String> warnings = new ArrayList<>();
        Optional<ApiException> refusal = Optional.empty();
        try {
            api.dryRun(probe.resource(), probe.object(), warnings::add);
        } catch (ApiException e) {
            refusal = Optional.of(e);
        }
        return new Answer(warnings.stream().anyMatch(warning -> warning.contains(probe.proof())), refusal);
    }

    /** One that the webhook is called for: with Clusters if there is one, else default, else any. */
    private static String namespaceFor(JsonNode webhook, Evidence evidence) {
        LabelSelector selector = LabelSelector.of(webhook.path("namespaceSelector"));
        Map<String, Map<String, String>> namespaces = evidence.namespaces();
        Stream<String> withClusters = evidence.clusters().stream()
                .map(context -> context.cluster().key().namespace());
        return Stream.of(withClusters, Stream.of("default"), namespaces.keySet().stream())
                .flatMap(names -> names)
                .filter(name -> namespaces.containsKey(name) && selector.matches(namespaces.get(name)))
                .findFirst()
                .orElseThrow(() -> new CannotCheckException(
                        "no namespace matches the webhook's namespaceSelector, " + selector,
                        "label a namespace so that it does"));
    }

    private static void satisfy(LabelSelector selector, ObjectNode object) {
        for (LabelSelector.Requirement requirement : selector.requirements()) {
            if (List.of("In", "Exists").contains(requirement.operator())) {
                object.withObject("/metadata/labels")
                        .put(
                                requirement.key(),
                                requirement.values().stream().findFirst().orElse(""));
            }
        }
    }

    /** Its mode is none that we know. */
    private static Probe machine(Resource machines, String namespace) {
        ObjectNode machine = object(machines, "Machine", namespace);
        machine.withObject("/metadata/annotations").put(Marks.MODE, NAME);
        ObjectNode spec = machine.putObject("spec").put("clusterName", NAME);
        spec.putObject("bootstrap").put("dataSecretName", NAME);
        ObjectNode infrastructure =
                spec.putObject("infrastructureRef").put("kind", "DoctorMachine").put("name", NAME);
        String group = "infrastructure." + ApiVersion.GROUP;
        if (machines.version().equals(ApiVersion.V1BETA1.version())) {
            infrastructure.put("apiVersion", group + "/v1beta1");
        } else {
            infrastructure.put("apiGroup", group);
        }
        return new Probe(machines, machine, "metadata.annotations[" + Marks.MODE + "]: ");
    }

    /** It has no Cluster. */
    private static Probe policy(String namespace) {
        ObjectNode policy = object(PlacementPolicy.RESOURCE, "PlacementPolicy", namespace);
        policy.putObject("spec");
        return new Probe(PlacementPolicy.RESOURCE, policy, "there is no Cluster " + new Key(namespace, NAME));
    }

    private static ObjectNode object(Resource resource, String kind, String namespace) {
        ObjectNode object =
                Json.object().put("apiVersion", resource.apiVersion()).put("kind", kind);
        object.putObject("metadata").put("namespace", namespace).put("name", NAME);
        return object;
    }
}
