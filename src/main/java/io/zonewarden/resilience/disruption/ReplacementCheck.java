package io.zonewarden.resilience.disruption;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.ControlPlaneVersions;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.Pins;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.config.InstallName;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Checks, live, that a deleted Machine's replacement could be created and would come to us for its domain. */
record ReplacementCheck(KubeApi api, ProviderKinds providerKinds, Pins pins, InstallName name, ClusterState state)
        implements Proposer.Replacements {
    private static final Resource REGISTRATIONS =
            new Resource("admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations");

    @Override
    public Optional<String> objection(Machine machine, MachineSet set) {
        try {
            return set.infrastructureTemplate()
                    .flatMap(template -> ofTemplate(template, set))
                    .or(() -> ofRegistration(machine));
        } catch (ApiException e) {
            return Optional.of("cannot tell whether we would place the replacement: " + e.getMessage());
        }
    }

    @Override
    public Optional<String> versionObjection(MachineSet set) {
        try {
            return ofControlPlane(set);
        } catch (ApiException e) {
            return Optional.of("cannot read the control plane's version: " + e.getMessage());
        }
    }

    /** The InfraMachine itself would not do: some providers fill in its zone once it runs. */
    private Optional<String> ofTemplate(Reference reference, MachineSet set) {
        int domains = PlacementConstraints.of(state).domainsFor(set.pool()).size();
        return objection(
                reference,
                template -> pins.objection(reference, template, domains),
                Optional.of(reference.forbidden()));
    }

    /** Without permission for the control plane's kind, its Machines have told its version, if it has any. */
    private Optional<String> ofControlPlane(MachineSet set) {
        JsonNode cluster = api.get(target("clusters", state.cluster().key())).orElseGet(Json::object);
        boolean hosted = state.machines().stream().noneMatch(Machine::controlPlane);
        return Reference.controlPlaneOf(cluster)
                .flatMap(reference -> objection(
                        reference,
                        controlPlane -> ControlPlaneVersions.of(cluster, controlPlane)
                                .objection(set.template().version()),
                        hosted ? Optional.of(reference.forbidden()) : Optional.empty()));
    }

    private Optional<String> objection(
            Reference reference, Function<JsonNode, Optional<String>> ofObject, Optional<String> ifForbidden) {
        String missing =
                reference.kind() + " " + reference.key().name() + " does not exist, so no replacement could be created";
        try {
            return providerKinds
                    .resolve(api, reference)
                    .flatMap(kind ->
                            api.get(kind.at(reference.key())).map(ofObject).orElse(Optional.of(missing)));
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            return ifForbidden;
        }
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
        JsonNode own = labels(target("machines", machine.key()));
        boolean called = webhooks.stream()
                .anyMatch(webhook -> selects(webhook.path("namespaceSelector"), namespace)
                        && selects(webhook.path("objectSelector"), own));
        return called ? Optional.empty() : Optional.of("our webhook's selectors leave out its Machines");
    }

    /** The shipped role may read only the registration of our own name; a wider one also finds it under another. */
    private List<JsonNode> registrations() {
        Optional<JsonNode> ours = api.get(REGISTRATIONS.at(Key.clusterScoped(name.value())));
        try {
            return ours.map(List::of).orElseGet(() -> api.list(REGISTRATIONS, Selection.ALL, found -> found));
        } catch (ApiException e) {
            if (e.isTransient()) {
                throw e;
            }
            return List.of();
        }
    }

    private Resource.Target target(String plural, Key key) {
        return state.cluster().version().resource(plural).at(key);
    }

    private JsonNode labels(Resource.Target object) {
        return api.get(object).orElseGet(Json::object).at("/metadata/labels");
    }

    static boolean selects(JsonNode selector, JsonNode labels) {
        return LabelSelector.of(selector).matches(Json.stringMap(labels));
    }
}
