package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.NameSyntax;
import io.zonewarden.webhook.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the CRD's schema cannot check. The webhook refuses these faults, and the reconciler does not act on them. */
public final class PoolRules {
    private static final String TEMPLATE = "spec.template";

    private final ZonalPool pool;
    private final JsonNode template;
    private final List<Verdict.Cause> faults = new ArrayList<>();

    private PoolRules(ZonalPool pool) {
        this.pool = pool;
        this.template = pool.template();
    }

    public static List<Verdict.Cause> faults(ZonalPool pool) {
        PoolRules rules = new PoolRules(pool);
        rules.checkKind();
        rules.checkShape();
        rules.checkFieldsThatThePoolSets();
        rules.checkAutoscaling();
        rules.checkCluster();
        rules.checkZones();
        rules.checkVersion();
        return List.copyOf(rules.faults);
    }

    static String describe(List<Verdict.Cause> faults) {
        return faults.stream()
                .map(fault -> fault.field() + ": " + fault.message())
                .collect(Collectors.joining("; "));
    }

    public static List<String> warnings(ZonalPool pool) {
        Stream<String> ownDomains = Stream.of(TEMPLATE + ": the annotation " + Marks.DOMAINS
                        + " does not limit a ZonalPool's children; list those domains in spec.domains")
                .filter(warning -> pool.listedDomains().isEmpty()
                        && pool.template()
                                .at("/spec/template/metadata/annotations")
                                .has(Marks.DOMAINS));
        Stream<String> ignored = pool.template()
                .path("metadata")
                .propertyStream()
                .filter(field -> Json.isSet(field.getValue()))
                .map(Map.Entry::getKey)
                .filter(field -> !field.equals("labels") && !field.equals("annotations"))
                .map(field -> TEMPLATE + ".metadata." + field + " is ignored: children take labels and annotations");
        return Stream.concat(ignored, ownDomains).toList();
    }

    private void checkKind() {
        if (pool.childResource().isEmpty()) {
            fault(
                    TEMPLATE + ".apiVersion",
                    pool.childKind().versions().stream()
                            .map(Resource::apiVersion)
                            .collect(Collectors.joining(
                                    " or ", "for a " + pool.childKind().kind() + ", use ", "")));
        }
    }

    /** Each object that the pool writes into, and those above it. */
    private void checkShape() {
        Set<String> pointers = new TreeSet<>();
        Stream.concat(
                        ChildManifest.LABELS.stream(),
                        Stream.of("/metadata/annotations", pool.childKind().pinParent()))
                .forEach(leaf -> {
                    for (String at = leaf; !at.isEmpty(); at = at.substring(0, at.lastIndexOf('/'))) {
                        pointers.add(at);
                    }
                });
        for (String pointer : pointers) {
            if (Json.isSet(template.at(pointer)) && !template.at(pointer).isObject()) {
                fault(field(pointer), "must be a map");
            }
        }
        if (!Json.isSet(template.at("/spec/template/spec"))) {
            fault(
                    field("/spec/template/spec"),
                    "is required: spec.template holds a whole "
                            + pool.childKind().kind());
        }
    }

    private void checkFieldsThatThePoolSets() {
        if (Json.isSet(template.at("/spec/replicas"))) {
            fault(field("/spec/replicas"), "remove it, and set the total of all domains in spec.replicas");
        }
        ChildKind kind = pool.childKind();
        if (!template.at(kind.pinParent()).path(kind.pinField()).asText("").isEmpty()) {
            fault(field(kind.pinParent()) + "." + kind.pinField(), "remove it: the pool sets it for each domain");
        }
    }

    private void checkAutoscaling() {
        JsonNode annotations = template.at("/metadata/annotations");
        if ((annotations.has(Autoscaling.MIN) || annotations.has(Autoscaling.MAX))
                && Autoscaling.of(template).isEmpty()) {
            fault(
                    field("/metadata/annotations"),
                    "set both " + Autoscaling.MIN + " and " + Autoscaling.MAX
                            + " to whole numbers, the first no greater than the second");
        }
    }

    private void checkCluster() {
        if (pool.clusterName().isEmpty()) {
            if (pool.keepsMachines() || pool.listedDomains().isEmpty()) {
                fault(
                        "spec.clusterName",
                        pool.keepsMachines() ? "name the Machines' Cluster" : "name a Cluster, or list spec.domains");
            }
            return;
        }
        if (!NameSyntax.isLabelValue(pool.clusterName())) {
            fault("spec.clusterName", "must be the name of a Cluster, of at most 63 characters");
        }
        for (String parent : ChildManifest.CLUSTER_NAME_PARENTS) {
            String named = Json.text(template.at(parent), "clusterName");
            if (pool.keepsMachines() && !named.isEmpty() && !named.equals(pool.clusterName())) {
                fault(field(parent) + ".clusterName", "remove it, or make it " + pool.clusterName());
            }
        }
    }

    private void checkZones() {
        List<String> domains = pool.listedDomains();
        for (int i = 0; i < domains.size(); i++) {
            if (!pool.keepsMachines() && !NameSyntax.isLabelValue(domains.get(i))) {
                fault(
                        "spec.domains[" + i + "]",
                        "must be a value of the Node label " + pool.childKind().pinField()
                                + ": at most 63 letters, digits, '-', '_' or '.'");
            }
        }
    }

    private void checkVersion() {
        if (pool.followsControlPlane() && !pool.keepsMachines()) {
            fault("spec.followControlPlaneVersion", "remove it: only Machines have a version of Kubernetes");
        } else if (pool.followsControlPlane() && Json.isSet(template.at("/spec/template/spec/version"))) {
            fault(field("/spec/template/spec/version"), "remove it, or spec.followControlPlaneVersion");
        }
    }

    private static String field(String pointer) {
        return TEMPLATE + pointer.replace('/', '.');
    }

    private void fault(String field, String message) {
        faults.add(new Verdict.Cause("FieldValueInvalid", field, message));
    }
}
