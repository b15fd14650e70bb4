package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.webhook.clusterspec.clusterapi.ClusterRules;
import io.zonewarden.webhook.clusterspec.clusterapi.InfraClusterRules;
import io.zonewarden.webhook.clusterspec.clusterapi.KubeadmControlPlaneRules;
import io.zonewarden.webhook.clusterspec.clusterapi.KubeadmSettings;
import io.zonewarden.webhook.clusterspec.clusterapi.OtherControlPlaneRules;
import io.zonewarden.webhook.clusterspec.clusterapi.PublishedDomains;
import io.zonewarden.webhook.clusterspec.clusterapi.ReferenceRules;
import io.zonewarden.webhook.clusterspec.clusterapi.TopologyRules;
import io.zonewarden.webhook.clusterspec.clusterapi.WorkerRules;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.network.Ranges;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the objects that belong with one of Cluster API's, and runs its rules with them. */
final class ClusterApiChecker {
    private static final String CONTROL_PLANE_GROUP = "controlplane." + ApiVersion.GROUP;
    private static final String INFRASTRUCTURE_GROUP = "infrastructure." + ApiVersion.GROUP;
    private static final String UNCERTAIN =
            "only a warning, as the other object is patched or may be of another environment";

    /** The fields of a Cluster and of a control plane that other objects are held to. */
    private static final List<String> SHARED_FIELDS = List.of(
            "clusterNetwork", "controlPlaneRef", "infrastructureRef", "version", "controllerManager", "networking");

    private record ClusterFacts(
            PublishedDomains domains,
            Ranges ranges,
            String controlPlaneKind,
            String controlPlaneName,
            String version) {}

    private record ControlPlaneFacts(String version, KubeadmSettings kubeadm) {}

    /** By the Cluster's own id, and by that of its InfraCluster. */
    private final ObjectIndex<ClusterFacts> clusters = new ObjectIndex<>();

    private final ObjectIndex<ControlPlaneFacts> controlPlanes = new ObjectIndex<>();

    /** The kind of each ClusterClass's control plane template. */
    private final ObjectIndex<String> classes = new ObjectIndex<>();

    private final ObjectIndex<TopologyRules.Definitions> definitions = new ObjectIndex<>();

    /** By kind and namespace alone. */
    private final ObjectIndex<String> names = new ObjectIndex<>();

    private final Set<ObjectIndex.Id> existing = new HashSet<>();

    /** Other projects have a Cluster or a MachineDeployment too, so the group counts. */
    static boolean hasRulesFor(JsonNode object) {
        String group = DocumentType.groupOf(object);
        String kind = Json.text(object, "kind");
        return (group.equals(ApiVersion.GROUP)
                        && (kind.equals("Cluster") || kind.equals("ClusterClass") || WorkerRules.KINDS.contains(kind)))
                || (group.equals(CONTROL_PLANE_GROUP)
                        && (kind.equals(KubeadmSettings.KIND) || OtherControlPlaneRules.KINDS.contains(kind)))
                || (group.endsWith(INFRASTRUCTURE_GROUP) && kind.endsWith("Cluster"));
    }

    void index(JsonNode object, Origin origin) {
        String group = DocumentType.groupOf(object);
        if (!group.endsWith(ApiVersion.GROUP) || origin.isPatch()) {
            return;
        }
        ObjectIndex.Id id = idOf(object, origin);
        JsonNode spec = object.path("spec");
        boolean patched = origin.mayPatch(object, SHARED_FIELDS);
        existing.add(id);
        names.put(new ObjectIndex.Id(id.kind(), id.namespace(), ""), origin, id.name(), false);
        if (group.equals(CONTROL_PLANE_GROUP)) {
            controlPlanes.put(
                    id, origin, new ControlPlaneFacts(Json.text(spec, "version"), KubeadmSettings.of(object)), patched);
        } else if (group.equals(ApiVersion.GROUP) && id.kind().equals("Cluster")) {
            ClusterFacts facts = new ClusterFacts(
                    PublishedDomains.of(object),
                    ClusterRules.rangesOf(object),
                    Json.text(spec.at("/controlPlaneRef/kind")),
                    Json.text(spec.at("/controlPlaneRef/name")),
                    Json.text(spec.at("/topology/version")));
            clusters.put(id, origin, facts, patched);
            clusters.put(referenceAt(spec.path("infrastructureRef"), id.namespace()), origin, facts, patched);
        } else if (id.kind().equals("ClusterClass")) {
            definitions.put(
                    id,
                    origin,
                    TopologyRules.Definitions.of(object),
                    origin.mayPatch(object, List.of("variables", "workers", "patches")));
            JsonNode controlPlane = spec.path("controlPlane");
            classes.put(
                    id,
                    origin,
                    Json.text(controlPlane.path(controlPlane.has("ref") ? "ref" : "templateRef"), "kind"),
                    false);
        }
    }

    List<Finding> check(JsonNode object, Origin origin) {
        ObjectIndex.Id id = idOf(object, origin);
        List<Finding> findings = new ArrayList<>(
                switch (id.kind()) {
                    case "Cluster" ->
                        ClusterRules.check(object, PublishedDomains.of(object), kubeadmOf(object, origin));
                    case "ClusterClass" -> ClusterRules.checkClass(object);
                    case KubeadmSettings.KIND -> KubeadmControlPlaneRules.check(object, origin.isPatch());
                    default ->
                        WorkerRules.KINDS.contains(id.kind())
                                ? checkWorkers(object, origin)
                                : OtherControlPlaneRules.KINDS.contains(id.kind())
                                        ? OtherControlPlaneRules.check(object)
                                        : checkInfraCluster(object, origin);
                });
        if (id.kind().equals("Cluster")) {
            ObjectIndex.Match<TopologyRules.Definitions> match = definitions.nearest(
                    new ObjectIndex.Id("ClusterClass", id.namespace(), TopologyRules.classOf(object)), origin);
            match.only()
                    .ifPresent(found -> TopologyRules.check(object, found)
                            .forEach(finding -> findings.add(match.certain() ? finding : finding.excused(UNCERTAIN))));
        }
        findings.addAll(ReferenceRules.check(object, new ReferenceRules.Neighbours() {
            @Override
            public boolean exists(String kind, String name) {
                return existing.contains(new ObjectIndex.Id(kind, id.namespace(), name));
            }

            @Override
            public Collection<String> names(String kind) {
                ObjectIndex.Match<String> match = names.nearest(new ObjectIndex.Id(kind, id.namespace(), ""), origin);
                return match.certain() && !origin.isPatch() ? match.values() : List.of();
            }
        }));
        return findings;
    }

    private Optional<KubeadmSettings> kubeadmOf(JsonNode cluster, Origin origin) {
        String namespace = origin.namespaceOf(cluster);
        JsonNode topology = cluster.at("/spec/topology");
        String className = Json.text(topology.has("class") ? topology.path("class") : topology.at("/classRef/name"));
        boolean otherClass = classes.nearest(new ObjectIndex.Id("ClusterClass", namespace, className), origin)
                .only()
                .filter(kind -> !kind.startsWith(KubeadmSettings.KIND))
                .isPresent();
        if (otherClass || origin.isPatch()) {
            return Optional.empty();
        }
        ObjectIndex.Match<ControlPlaneFacts> match =
                controlPlanes.nearest(referenceAt(cluster.at("/spec/controlPlaneRef"), namespace), origin);
        return KubeadmSettings.assumedFor(cluster)
                .map(assumed -> match.only()
                        .map(found -> match.certain()
                                ? found.kubeadm()
                                : found.kubeadm().unconfirmed())
                        .orElse(assumed));
    }

    private List<Finding> checkWorkers(JsonNode workers, Origin origin) {
        String namespace = origin.namespaceOf(workers);
        ObjectIndex.Match<ClusterFacts> match = clusters.nearest(
                new ObjectIndex.Id("Cluster", namespace, Json.text(workers.at("/spec/clusterName"))), origin);
        // A dump of a Cluster may lie beside its manifest, which has no status.
        List<PublishedDomains> published = match.values().stream()
                .limit(3)
                .map(ClusterFacts::domains)
                .filter(domains -> domains.provisioned() || !domains.domains().isEmpty())
                .distinct()
                .toList();
        List<Finding> findings = new ArrayList<>(WorkerRules.check(
                workers, published.size() == 1 ? published.get(0) : PublishedDomains.UNKNOWN, origin.isPatch()));
        match.only().ifPresent(cluster -> {
            ObjectIndex.Match<ControlPlaneFacts> controlPlane = controlPlanes.nearest(
                    new ObjectIndex.Id(cluster.controlPlaneKind(), namespace, cluster.controlPlaneName()), origin);
            String version = controlPlane.only().map(ControlPlaneFacts::version).orElse(cluster.version());
            boolean certain = match.certain()
                    && (controlPlane.certain() || controlPlane.only().isEmpty());
            WorkerRules.checkSkew(workers, version)
                    .forEach(found -> findings.add(certain ? found : found.excused(UNCERTAIN)));
        });
        return findings;
    }

    private List<Finding> checkInfraCluster(JsonNode infraCluster, Origin origin) {
        ObjectIndex.Match<ClusterFacts> match = clusters.nearest(idOf(infraCluster, origin), origin);
        return InfraClusterRules.check(
                        infraCluster, match.only().map(ClusterFacts::ranges).orElse(Ranges.NONE))
                .stream()
                .map(found -> !match.certain()
                                && (found.rule() == Rule.ENDPOINT_IN_RANGE
                                        || found.rule() == Rule.NODE_NETWORK_IN_RANGE)
                        ? found.excused(UNCERTAIN)
                        : found)
                .toList();
    }

    private static ObjectIndex.Id idOf(JsonNode object, Origin origin) {
        return new ObjectIndex.Id(
                Json.text(object, "kind"),
                origin.namespaceOf(object),
                Key.of(object).name());
    }

    private static ObjectIndex.Id referenceAt(JsonNode reference, String namespace) {
        return new ObjectIndex.Id(Json.text(reference, "kind"), namespace, Json.text(reference, "name"));
    }
}
