package io.zonewarden.resilience.disruption;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.ControlPlaneVersions;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.capi.Preflight;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.placement.Pins;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.config.InstallName;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks, live, that a deleted Machine's replacement could be created and would come to us for its domain. */
final class ReplacementCheck implements Replacements {
    private static final Resource REGISTRATIONS =
            new Resource("admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations");

    /** The planner asks every few seconds. */
    private static final Duration MEMORY = Duration.ofSeconds(5);

    private record Question(String setUid, long generation, String about) {}

    private final KubeApi api;
    private final ProviderKinds providerKinds;
    private final Pins pins;
    private final InstallName name;
    private final ExpiringMap<Question, Eligibility> answers;
    /** By the install's name. A whole fleet may ask at once. */
    private final ExpiringMap<InstallName, List<JsonNode>> registered;

    ReplacementCheck(LiveClusters live, ProviderKinds providerKinds) {
        this.api = live.api();
        this.providerKinds = providerKinds;
        this.pins = Pins.in(live.settings().variables());
        this.name = InstallName.from(live.settings().variables());
        this.answers = new ExpiringMap<>(MEMORY, live.clock());
        this.registered = new ExpiringMap<>(MEMORY, live.clock());
    }

    @Override
    public Eligibility placement(ClusterState state, Machine machine, MachineSet set) {
        return recall(
                set,
                "whether we would place the replacement",
                () -> ofTemplate(state, set).and(() -> ofRegistration(state.cluster(), machine)));
    }

    @Override
    public Eligibility version(ClusterState state, MachineSet set) {
        return recall(set, "the control plane's version", () -> ofControlPlane(state, set));
    }

    /** In an outage, what cannot be read must not hold up a replacement. */
    @Override
    public Eligibility preflight(ClusterState state, MachineSet set) {
        return recall(set, "its preflight checks", () -> {
            try {
                JsonNode cluster = stored(state, "clusters", state.cluster().key());
                return Reference.controlPlaneOf(cluster)
                        .flatMap(reference -> providerKinds
                                .resolve(api, reference)
                                .flatMap(kind -> api.get(kind.at(reference.key()))))
                        .filter(controlPlane -> ControlPlaneVersions.of(cluster, controlPlane)
                                .mismatch(set.template().version())
                                .isPresent())
                        .flatMap(controlPlane ->
                                Preflight.failing(cluster, controlPlane, stored(state, "machinesets", set.key())))
                        .map(check -> Eligibility.blocked(
                                BlockReason.VERSION_SKEW,
                                "Cluster API's preflight check " + check + " would refuse a new Machine of MachineSet "
                                        + set.key().name(),
                                "finish the upgrade, or name that check in the annotation " + Preflight.SKIP
                                        + " of its MachineDeployment"))
                        .orElse(Eligibility.allowed());
            } catch (ApiException unreadable) {
                return Eligibility.allowed();
            }
        });
    }

    @Override
    public Eligibility detachment(ClusterState state, MachineSet set) {
        return set.infrastructureTemplate()
                .map(template -> switch (template.kind()) {
                    case "Metal3MachineTemplate" -> recall(set, "whether it reuses hosts", () -> ofMetal3(template));
                    case "VSphereMachineTemplate" ->
                        recall(set, "whether it has anti-affinity", () -> ofVSphere(state, set));
                    default -> Eligibility.allowed();
                })
                .orElse(Eligibility.allowed());
    }

    private Eligibility ofMetal3(Reference template) {
        return judge(
                template,
                true,
                found -> found.at("/spec/nodeReuse").asBoolean()
                        ? Eligibility.blocked(
                                BlockReason.NEEDS_ITS_OWNER,
                                template.kind() + " " + template.key().name()
                                        + " has nodeReuse, and Metal3 then never finishes deleting a detached Machine",
                                "turn nodeReuse off, or delete the Machine yourself")
                        : Eligibility.allowed());
    }

    /** The provider lists a pool's module only while its gate NodeAntiAffinity is on. */
    private Eligibility ofVSphere(ClusterState state, MachineSet set) {
        String deployment = set.owner().map(Owner::name).orElse("");
        Key cluster = state.cluster().key();
        return Reference.infrastructureOf(stored(state, "clusters", cluster), cluster.namespace())
                .map(reference -> judge(reference, true, found -> {
                    boolean hasModule = !found.at("/spec/disableClusterModule").asBoolean()
                            && found.at("/spec/clusterModules")
                                    .findValuesAsText("targetObjectName")
                                    .contains(deployment);
                    return hasModule
                            ? Eligibility.blocked(
                                    BlockReason.NEEDS_ITS_OWNER,
                                    "its pool has a vSphere cluster module, and the provider then never powers a detached Machine on again",
                                    "set spec.disableClusterModule in VSphereCluster "
                                            + reference.key().name() + ", or delete the Machine yourself")
                            : Eligibility.allowed();
                }))
                .orElse(Eligibility.allowed());
    }

    private JsonNode stored(ClusterState state, String plural, Key key) {
        return api.get(state.cluster().version().resource(plural).at(key)).orElseGet(Json::object);
    }

    private Eligibility recall(MachineSet set, String about, Supplier<Eligibility> check) {
        return answers.get(new Question(set.uid(), set.generation(), about), () -> {
            try {
                return check.get();
            } catch (ApiException e) {
                return noReplacement("cannot tell " + about + ": " + e.getMessage());
            }
        });
    }

    /** The InfraMachine itself would not do: some providers fill in its zone once it runs. */
    private Eligibility ofTemplate(ClusterState state, MachineSet set) {
        int domains = PlacementConstraints.of(state).domainsFor(set.pool()).size();
        return set.infrastructureTemplate()
                .map(reference -> judge(
                        reference,
                        true,
                        template -> pins.whyPinned(reference, template, domains)
                                .map(why -> Eligibility.blocked(BlockReason.PINNED, why))
                                .orElse(Eligibility.allowed())))
                .orElse(Eligibility.allowed());
    }

    /** Without permission for the control plane's kind, its Machines have told its version, if it has any. */
    private Eligibility ofControlPlane(ClusterState state, MachineSet set) {
        JsonNode cluster = stored(state, "clusters", state.cluster().key());
        boolean hosted = state.pool(SpreadGroup.CONTROL_PLANE).machines().isEmpty();
        return Reference.controlPlaneOf(cluster)
                .map(reference -> judge(
                        reference,
                        hosted,
                        controlPlane -> Replacements.ofVersions(ControlPlaneVersions.of(cluster, controlPlane)
                                .mismatch(set.template().version()))))
                .orElse(Eligibility.allowed());
    }

    private Eligibility judge(Reference reference, boolean mustBeReadable, Function<JsonNode, Eligibility> check) {
        try {
            Optional<Resource> kind = providerKinds.resolve(api, reference);
            if (kind.isEmpty()) {
                return Eligibility.allowed();
            }
            return api.get(kind.get().at(reference.key()))
                    .map(check)
                    .orElseGet(() -> noReplacement(reference.kind() + " "
                            + reference.key().name() + " does not exist, so no replacement could be created"));
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            return mustBeReadable ? noReplacement(reference.forbidden()) : Eligibility.allowed();
        }
    }

    private static Eligibility noReplacement(String cause) {
        return Eligibility.blocked(BlockReason.NO_REPLACEMENT, cause);
    }

    private Eligibility ofRegistration(Cluster cluster, Machine machine) {
        List<JsonNode> webhooks = registered.get(name, this::registrations).stream()
                .flatMap(registration -> registration.path("webhooks").valueStream())
                .filter(webhook -> Stream.of("/clientConfig/url", "/clientConfig/service/path")
                        .anyMatch(address -> Json.text(webhook.at(address)).endsWith("/mutate/machines")))
                .toList();
        if (webhooks.isEmpty()) {
            return noReplacement("our webhook for Machines is not registered");
        }
        Resource.Target namespace =
                Resource.NAMESPACES.at(Key.clusterScoped(machine.key().namespace()));
        Resource.Target own = cluster.version().resource("machines").at(machine.key());
        boolean called = webhooks.stream()
                .anyMatch(webhook -> selects(webhook.path("namespaceSelector"), namespace)
                        && selects(webhook.path("objectSelector"), own));
        return called ? Eligibility.allowed() : noReplacement("our webhook's selectors leave out its Machines");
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

    private boolean selects(JsonNode selector, Resource.Target object) {
        return selector.isEmpty()
                || selects(selector, api.get(object).orElseGet(Json::object).at("/metadata/labels"));
    }

    static boolean selects(JsonNode selector, JsonNode labels) {
        return LabelSelector.of(selector).matches(Json.stringMap(labels));
    }
}
