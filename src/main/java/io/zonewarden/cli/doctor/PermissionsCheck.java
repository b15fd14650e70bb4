package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.controller.LeaderLease;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.workloads.KubeconfigSecrets;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The API server lets our ServiceAccount do what placement needs, and read each provider's kinds that are in use. */
final class PermissionsCheck {
    private static final Resource REVIEWS = new Resource("authorization.k8s.io", "v1", "subjectaccessreviews");
    private static final List<String> GET = List.of("get");
    private static final List<String> WATCH = List.of("get", "list", "watch");

    /** @param object "" for all namespaces, or for any name */
    private record Need(Resource resource, String verb, Key object) {}

    private final Evidence evidence;
    private final ServiceDeployment install;
    private final Map<Need, Boolean> answers = new HashMap<>();
    private final Map<String, Set<String>> lacking = new TreeMap<>();
    private final Set<String> providerKinds = new TreeSet<>();

    PermissionsCheck(Evidence evidence, ServiceDeployment install) {
        this.evidence = evidence;
        this.install = install;
    }

    Diagnosis run() {
        requireOwn();
        evidence.machineResource().ifPresent(this::requireProviders);
        String account = "ServiceAccount " + install.serviceAccount();
        if (lacking.isEmpty()) {
            return Diagnosis.ok(account + " has what placement needs"
                    + (providerKinds.isEmpty() ? "" : ", and may read " + Text.list(List.copyOf(providerKinds))));
        }
        return Diagnosis.fault(
                account + " may not "
                        + lacking.entrySet().stream()
                                .map(lack -> String.join(", ", lack.getValue()) + " " + lack.getKey())
                                .collect(Collectors.joining("; ")),
                "apply the install's roles again. For a provider's kinds, bind it a ClusterRole with those verbs,"
                        + " which needs no restart");
    }

    /** Of the Clusters whose policy asks for their pods to be looked after. */
    Diagnosis ofPods() {
        if (evidence.machineResource().isEmpty()) {
            return Diagnosis.skipped("Cluster API is not installed");
        }
        List<Key> asking = new LiveClusters(evidence.api(), "", Settings.DEFAULT, Clock.systemUTC())
                .readContexts(Selection.ALL, warning -> {}).stream()
                        .filter(context -> context.policy().outage().movesPods())
                        .map(context -> context.cluster().key())
                        .toList();
        if (asking.isEmpty()) {
            return Diagnosis.skipped("no policy asks for pods to be looked after");
        }
        List<String> blind = asking.stream()
                .filter(cluster -> !allowed(new Need(Resource.SECRETS, "get", new Key("", "")))
                        && !allowed(new Need(Resource.SECRETS, "get", KubeconfigSecrets.of(cluster))))
                .map(Key::toString)
                .toList();
        return blind.isEmpty()
                ? Diagnosis.ok("the service may get the kubeconfig of " + Text.count(asking.size(), "Cluster"))
                : Diagnosis.warning(
                        "pods are not looked after in an outage of " + Text.list(blind)
                                + ", as the service may not get the kubeconfig Secret",
                        "bind it the ClusterRole for workload clusters, or set outage.pods: Leave");
    }

    private void requireOwn() {
        Key everywhere = new Key("", "");
        Stream.of(Kinds.CLUSTERS, Kinds.MACHINES, Kinds.MACHINE_SETS, Kinds.MACHINE_DEPLOYMENTS)
                .forEach(versions -> require(versions.get(0), WATCH, everywhere));
        Stream.of(PlacementPolicy.RESOURCE, Resource.NAMESPACES).forEach(kind -> require(kind, WATCH, everywhere));
        require(Kinds.MACHINES.get(0), List.of("patch"), everywhere);
        require(ApiVersion.V1BETA2.resource("clusters/status"), List.of("patch"), everywhere);
        // An install of an earlier release has neither these kinds nor the permissions.
        evidence.api().firstServed(List.of(FleetPolicy.RESOURCE)).ifPresent(kind -> require(kind, WATCH, everywhere));
        evidence.api().firstServed(List.of(Outage.RESOURCE)).ifPresent(kind -> {
            require(kind, List.of("get", "list", "watch", "create", "patch", "delete"), everywhere);
            require(Kinds.HEALTH_CHECKS.get(0), WATCH, everywhere);
        });
        require(Resource.CRDS, GET, everywhere);
        Key records = new Key(install.recordsNamespace(), "");
        require(Resource.CONFIG_MAPS, List.of("get", "list", "watch", "create", "update"), records);
        require(LeaderLease.LEASES, List.of("get", "patch"), records.sibling(LeaderLease.NAME));
        for (Registration registration : evidence.registrations()) {
            require(registration.phase().resource(), WATCH, Key.clusterScoped(registration.name()));
        }
    }

    private void requireProviders(Resource machines) {
        Set<Reference> watched = new HashSet<>();
        Set<Reference> read = new HashSet<>(evidence.machines().infraKinds());
        evidence.api()
                .forEach(new Resource(machines.group(), machines.version(), "clusters"), Selection.ALL, cluster -> {
                    Reference.infrastructureOf(cluster, Key.of(cluster).namespace())
                            .map(Evidence::kindOf)
                            .ifPresent(watched::add);
                    Reference.controlPlaneOf(cluster).map(Evidence::kindOf).ifPresent(read::add);
                });
        evidence.api()
                .forEach(
                        new Resource(machines.group(), machines.version(), "machinesets"),
                        Selection.ALL,
                        set -> Reference.infrastructureOf(
                                        set.at("/spec/template"), Key.of(set).namespace())
                                .map(Evidence::kindOf)
                                .ifPresent(read::add));
        // InfraClusters are watched in all namespaces at once. The other kinds are read by name, where they are used.
        watched.forEach(kind -> requireProvider(kind, WATCH, ""));
        read.forEach(kind -> requireProvider(kind, GET, kind.key().namespace()));
    }

    private void requireProvider(Reference kind, List<String> verbs, String namespace) {
        evidence.resolve(kind).ifPresent(resource -> {
            providerKinds.add(kind.kind());
            require(resource, verbs, new Key(namespace, ""));
        });
    }

    private void require(Resource resource, List<String> verbs, Key object) {
        for (String verb : verbs) {
            // What holds in all namespaces is asked once, however many of them there are.
            if (!allowed(new Need(resource, verb, Key.clusterScoped(object.name())))
                    && !allowed(new Need(resource, verb, object))) {
                lacking.computeIfAbsent(resource.qualifiedName(), absent -> new TreeSet<>())
                        .add(verb);
            }
        }
    }

    private boolean allowed(Need need) {
        return answers.computeIfAbsent(need, this::ask);
    }

    private boolean ask(Need need) {
        Key account = install.serviceAccount();
        ObjectNode review =
                Json.object().put("apiVersion", REVIEWS.apiVersion()).put("kind", "SubjectAccessReview");
        ObjectNode spec = review.putObject("spec")
                .put("user", "system:serviceaccount:" + account.namespace() + ":" + account.name());
        spec.putArray("groups")
                .add("system:serviceaccounts")
                .add("system:serviceaccounts:" + account.namespace())
                .add("system:authenticated");
        String[] resource = need.resource().plural().split("/", 2);
        spec.putObject("resourceAttributes")
                .put("verb", need.verb())
                .put("group", need.resource().group())
                .put("resource", resource[0])
                .put("subresource", resource.length > 1 ? resource[1] : "")
                .put("namespace", need.object().namespace())
                .put("name", need.object().name());
        return evidence.api()
                .dryRun(REVIEWS, review, warning -> {})
                .at("/status/allowed")
                .booleanValue();
    }
}
