package io.zonewarden.placement.rebalance;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.capi.Reference;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import io.zonewarden.kube.Selection;
import io.zonewarden.placement.Pins;
import io.zonewarden.placement.rule.Move;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks, live, that a deleted Machine's replacement could be created and would come to us for its domain. */
record Replacements(KubeApi api, ProviderKinds providerKinds, Resource machines) {
    private static final Resource REGISTRATIONS =
            new Resource("admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations");

    Optional<String> objection(Move move, MachineSet set) {
        try {
            return set.infrastructureTemplate().flatMap(this::ofTemplate).or(() -> ofRegistration(move.machine()));
        } catch (ApiException e) {
            return Optional.of("cannot tell whether we would place the replacement: " + e.getMessage());
        }
    }

    /** The InfraMachine itself would not do: some providers fill in its zone once it runs. */
    private Optional<String> ofTemplate(Reference reference) {
        String name = reference.kind() + " " + reference.key().name();
        return providerKinds
                .resolve(api, reference)
                .flatMap(kind -> api.get(kind.at(reference.key()))
                        .map(template -> Pins.pinningField(reference.kind(), template.at("/spec/template/spec"))
                                .map(field -> name + " pins its zone with spec.template." + field))
                        .orElse(Optional.of(name + " does not exist, so no replacement could be created")));
    }

    private Optional<String> ofRegistration(Machine machine) {
        List<JsonNode> webhooks = registrations().stream()
                .flatMap(registration -> registration.path("webhooks").valueStream())
                .filter(webhook -> Stream.of("/clientConfig/url", "/clientConfig/service/path")
                        .anyMatch(address -> Json.text(webhook.at(address)).endsWith("/mutate/machines")))
                .toList();
        if (webhooks.isEmpty()) {
            return Optional.of("our webhook for Machines is not registered");
        }
        JsonNode namespace =
                labels(Resource.NAMESPACES.at(Key.clusterScoped(machine.key().namespace())));
        JsonNode own = labels(machines.at(machine.key()));
        boolean called = webhooks.stream()
                .anyMatch(webhook -> selects(webhook.path("namespaceSelector"), namespace)
                        && selects(webhook.path("objectSelector"), own));
        return called ? Optional.empty() : Optional.of("our webhook's selectors leave out its Machines");
    }

    /** The shipped role may read only the registration of our own name; a wider one also finds it under another. */
    private List<JsonNode> registrations() {
        Optional<JsonNode> ours = api.get(REGISTRATIONS.at(Key.clusterScoped("zonewarden")));
        try {
            return ours.map(List::of).orElseGet(() -> api.list(REGISTRATIONS, Selection.ALL, found -> found));
        } catch (ApiException e) {
            if (e.isTransient()) {
                throw e;
            }
            return List.of();
        }
    }

    private JsonNode labels(Resource.Target object) {
        return api.get(object).orElseGet(Json::object).at("/metadata/labels");
    }

    static boolean selects(JsonNode selector, JsonNode labels) {
        return selector.path("matchLabels").properties().stream()
                        .allMatch(label -> label.getValue().equals(labels.path(label.getKey())))
                && selector.path("matchExpressions").valueStream().allMatch(expression -> {
                    JsonNode value = labels.path(Json.text(expression, "key"));
                    boolean listed = expression.path("values").valueStream().anyMatch(value::equals);
                    return switch (Json.text(expression, "operator")) {
                        case "In" -> listed;
                        case "NotIn" -> !listed;
                        case "Exists" -> !value.isMissingNode();
                        case "DoesNotExist" -> value.isMissingNode();
                        default -> false;
                    };
                });
    }
}
