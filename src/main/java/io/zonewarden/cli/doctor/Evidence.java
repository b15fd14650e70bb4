package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.text.Text;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What several checks need. Each part is read when it is first asked for, so a refusal fails only those that need it. */
final class Evidence {
    /** @param infraKinds the kinds of their InfraMachines */
    record Machines(Map<Key, List<Machine>> byCluster, List<UnplacedMachine> unplaced, Set<Reference> infraKinds) {}

    /** A read that fails is not kept, so it fails each check that needs it. */
    private static final class Once<T> {
        private @Nullable T value;

        T get(Supplier<T> read) {
            if (value == null) {
                value = read.get();
            }
            return value;
        }
    }

    private final KubeApi api;
    private final Optional<String> namespace;
    private final Clock clock;
    private final ProviderKinds providerKinds;
    private final List<String> unreadPolicies = new ArrayList<>();

    private final Map<Phase, List<Registration>> registrations = new EnumMap<>(Phase.class);
    private final Once<Optional<Resource>> machineResource = new Once<>();
    private final Once<List<ServiceDeployment>> installs = new Once<>();
    private final Once<List<ClusterContext>> clusters = new Once<>();
    private final Once<Map<String, Map<String, String>>> namespaces = new Once<>();
    private final Once<Machines> machines = new Once<>();
    private final Once<List<MachineDeployment>> deployments = new Once<>();

    Evidence(KubeApi api, Optional<String> namespace, Clock clock) {
        this.api = api;
        this.namespace = namespace;
        this.clock = clock;
        this.providerKinds = new ProviderKinds(clock);
    }

    /** Without the object's name, it stands for a provider's kind in a namespace where that is in use. */
    static Reference kindOf(Reference reference) {
        return new Reference(
                reference.group(),
                reference.version(),
                reference.kind(),
                reference.key().sibling(""));
    }

    KubeApi api() {
        return api;
    }

    /** Where the install was looked for. */
    String place() {
        return namespace.map(name -> "namespace " + name).orElse("any namespace");
    }

    /** Empty without Cluster API. */
    Optional<Resource> machineResource() {
        return machineResource.get(() -> api.firstServed(Kinds.MACHINES));
    }

    Optional<Resource> resolve(Reference reference) {
        return providerKinds.resolve(api, reference);
    }

    Optional<JsonNode> get(Reference reference) {
        return providerKinds.get(api, reference);
    }

    Optional<ServiceDeployment> install() {
        List<ServiceDeployment> found = installs.get(this::readInstalls);
        if (found.size() > 1) {
            throw new CannotCheckException(
                    "there are several installs: "
                            + Text.list(found.stream()
                                    .map(one -> one.key().toString())
                                    .toList()),
                    "choose one with -n");
        }
        return found.stream().findFirst();
    }

    /** With -n, those of another install are left out. */
    List<Registration> registrations(Phase phase) {
        List<Registration> all = registrations.computeIfAbsent(phase, this::readRegistrations);
        List<Registration> chosen = all.stream()
                .filter(registration -> registration.services().stream()
                        .anyMatch(service -> service.key().namespace().equals(namespace.orElse(""))))
                .toList();
        return chosen.isEmpty() ? all : chosen;
    }

    /** Of both phases. */
    List<Registration> registrations() {
        return Stream.of(Phase.values())
                .flatMap(phase -> registrations(phase).stream())
                .toList();
    }

    Optional<JsonNode> webhook(Phase phase, String resource) {
        return registrations(phase).stream()
                .flatMap(registration -> registration.webhookFor(resource).stream())
                .findFirst();
    }

    /** Their default mode is a stand-in: the service's own is in its Deployment. */
    List<ClusterContext> clusters() {
        return clusters.get(() ->
                new LiveClusters(api, "", Settings.DEFAULT, clock).readContexts(Selection.ALL, unreadPolicies::add));
    }

    /** Call it before a finding that a policy could overturn. */
    void requirePolicies() {
        clusters();
        if (!unreadPolicies.isEmpty()) {
            throw new CannotCheckException(unreadPolicies.get(0), "run doctor as a user who may list them");
        }
    }

    /** The labels of each namespace that can take new objects. */
    Map<String, Map<String, String>> namespaces() {
        return namespaces.get(this::readNamespaces);
    }

    Machines machines() {
        return machines.get(this::readMachines);
    }

    List<MachineDeployment> deployments() {
        return deployments.get(() -> api.firstServed(Kinds.MACHINE_DEPLOYMENTS)
                .map(resource -> api.list(resource, Selection.ALL, MachineDeployment::of))
                .orElse(List.of()));
    }

    /** Empty if the Secret does not exist. Nothing else leaves this method, as the Secret also holds keys. */
    Optional<Pem> certificateIn(Key secret) {
        return api.get(Resource.SECRETS.at(secret))
                .map(found -> Base64.getDecoder().decode(Json.text(found.path("data"), "tls.crt")))
                .map(bytes -> Pem.decode("tls.crt of Secret " + secret, bytes));
    }

    private List<Registration> readRegistrations(Phase phase) {
        return api.list(phase.resource(), Selection.ALL, object -> new Registration(phase, object)).stream()
                .filter(Registration::isOurs)
                .toList();
    }

    private List<ServiceDeployment> readInstalls() {
        List<ServiceDeployment> found = new ArrayList<>();
        api.forEach(Resource.DEPLOYMENTS, Selection.in(namespace.orElse("")), deployment -> {
            ServiceDeployment install = new ServiceDeployment(deployment);
            if (install.isOurs()) {
                found.add(install);
            }
        });
        return found;
    }

    private Map<String, Map<String, String>> readNamespaces() {
        Map<String, Map<String, String>> labels = new TreeMap<>();
        api.forEach(Resource.NAMESPACES, Selection.ALL.onlyMetadata(), found -> {
            if (!found.path("metadata").has("deletionTimestamp")) {
                labels.put(Key.of(found).name(), Json.stringMap(found.at("/metadata/labels")));
            }
        });
        return labels;
    }

    private Machines readMachines() {
        Machines all = new Machines(new HashMap<>(), new ArrayList<>(), new LinkedHashSet<>());
        machineResource()
                .ifPresent(resource -> api.forEach(resource, Selection.ALL, object -> {
                    Machine machine = Machine.of(object);
                    all.byCluster()
                            .computeIfAbsent(machine.cluster(), absent -> new ArrayList<>())
                            .add(machine);
                    Optional<Reference> infrastructure =
                            Reference.infrastructureOf(object, machine.key().namespace());
                    if (machine.role() != Machine.Role.MACHINE_POOL) {
                        infrastructure.map(Evidence::kindOf).ifPresent(all.infraKinds()::add);
                    }
                    if (machine.domain().isEmpty()) {
                        all.unplaced()
                                .add(new UnplacedMachine(machine, infrastructure, UnplacedMachine.wasRestored(object)));
                    }
                }));
        return all;
    }
}
