package io.zonewarden.resilience.survey;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Dump;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The objects of one Cluster. "aab?" stands for four Machines: two in a, one in b, and one with no domain. */
public final class SurveyedCluster {
    private static final Capi CAPI = Capi.LATEST;

    public final List<ObjectNode> all = new ArrayList<>();
    private final Key key;
    private final String region;

    /** @param region comes before each domain's letter */
    public SurveyedCluster(Key key, String region, String domains) {
        this.key = key;
        this.region = region;
        all.add(CAPI.cluster(
                key, domains.chars().mapToObj(letter -> region + (char) letter).toArray(String[]::new)));
    }

    /** Named prod, with the domains a, b and c. */
    public SurveyedCluster() {
        this(new Key("default", "prod"), "", "abc");
    }

    public SurveyedCluster label(String name, String value) {
        all.get(0).withObject("/metadata/labels").put(name, value);
        return this;
    }

    public SurveyedCluster controlPlane(String domains) {
        domains.chars().forEach(letter -> add(letter, CAPI.controlPlane(key, nextName(), "v1.34.0")));
        return this;
    }

    /** Members of etcd on Machines of their own, which have this label. */
    public SurveyedCluster etcd(String label, String domains) {
        for (char letter : domains.toCharArray()) {
            add(letter, CAPI.machine(key, nextName()));
            last().withObject("/metadata/labels").put(label, "true");
        }
        return this;
    }

    public SurveyedCluster with(String yaml) {
        all.add(yaml(yaml));
        last().withObject("/metadata").put("namespace", key.namespace());
        return this;
    }

    /** The last MachineDeployment's Machines are of this type. */
    public SurveyedCluster ofType(String type) {
        String name = Key.of(last()).name();
        last().withObject("/spec/template/spec")
                .set(
                        "infrastructureRef",
                        yaml("{apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: %s}", name));
        return with("{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, metadata: {name: "
                + name + "}, spec: {template: {spec: {instanceType: " + type + "}}}}");
    }

    public SurveyedCluster pool(String name, String domains) {
        domains.chars().forEach(letter -> add(letter, CAPI.worker(key, nextName(), name)));
        return this;
    }

    /** A MachineDeployment whose template names the first of the domains. */
    public SurveyedCluster pinned(String name, String domains) {
        pool(name, domains);
        ObjectNode deployment = CAPI.scalable("MachineDeployment", key, name, domains.length());
        Capi.in(region + domains.charAt(0), deployment.withObject("/spec/template"));
        all.add(deployment);
        return this;
    }

    /** Two Machines in each domain, in children whose names say nothing. */
    public SurveyedCluster zonalPool(String name, String domains) {
        for (String domain : domains.split("")) {
            pinned(nextName(), domain.repeat(2));
            CAPI.ownedBy("ZonalPool", name, "uid", last());
        }
        return this;
    }

    public SurveyedCluster machinePool(String domains) {
        domains.chars()
                .forEach(
                        letter -> add(letter, CAPI.ownedBy("MachinePool", "mp", "uid", CAPI.machine(key, nextName()))));
        return this;
    }

    public SurveyedCluster policy(String spec) {
        all.add(yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {namespace: %s, name: %s}, spec: %s}",
                key.namespace(), key.name(), spec));
        return this;
    }

    public ObjectNode last() {
        return all.get(all.size() - 1);
    }

    public ClusterState state(JsonNode... more) {
        Dump dump = new Dump(warning -> {
            throw new AssertionError(warning);
        });
        all.forEach(object -> dump.add(object, ""));
        List.of(more).forEach(object -> dump.add(object, ""));
        return dump.states(Values.ASSIGN, Instant.EPOCH).get(0);
    }

    private void add(int letter, ObjectNode machine) {
        all.add(letter == '?' ? machine : Capi.in(region + (char) letter, machine));
    }

    private String nextName() {
        return key.name() + "-" + all.size();
    }
}
