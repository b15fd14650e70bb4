package io.zonewarden.testing;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.util.Locale;

/** Cluster API objects that the real CRDs of one version accept. */
public record Capi(ApiVersion version) {
    public static final Capi LATEST = new Capi(ApiVersion.V1BETA2);

    public Resource resource(String plural) {
        return new Resource(ApiVersion.GROUP, version.version(), plural);
    }

    /** The resource of any object whose plural is regular. */
    public static Resource resourceOf(JsonNode object) {
        String apiVersion = Json.text(object, "apiVersion");
        int slash = apiVersion.indexOf('/');
        return new Resource(
                apiVersion.substring(0, Math.max(0, slash)),
                apiVersion.substring(slash + 1),
                Json.text(object, "kind")
                                .toLowerCase(Locale.ROOT)
                                .replaceFirst("s$", "se")
                                .replaceFirst("y$", "ie") + "s");
    }

    /** Creates an object, and then its status if it has one. */
    public static JsonNode create(KubeApi api, JsonNode object) {
        JsonNode created = api.create(resourceOf(object), object);
        return object.has("status") ? patchStatus(api, created, object.get("status")) : created;
    }

    public static JsonNode patchStatus(KubeApi api, JsonNode object, JsonNode status) {
        return api.mergePatch(
                resourceOf(object).at(Key.of(object), "status"), Json.object().set("status", status));
    }

    /** A Cluster that publishes these domains. One written as "c!" is not for control planes. */
    public ObjectNode cluster(Key key, String... domains) {
        ObjectNode cluster = object("Cluster", key);
        cluster.putObject("spec").put("paused", false);
        if (domains.length > 0) {
            cluster.putObject("status").set("failureDomains", domains(domains));
        }
        return cluster;
    }

    /** {@code status.failureDomains} in this version's shape. */
    public JsonNode domains(String... domains) {
        ObjectNode holder = Json.object();
        for (String domain : domains) {
            String name = domain.replace("!", "");
            ObjectNode entry = version == ApiVersion.V1BETA1
                    ? holder.withObjectProperty("domains").putObject(name)
                    : holder.withArrayProperty("domains").addObject().put("name", name);
            entry.put("controlPlane", !domain.endsWith("!"));
        }
        return holder.path("domains");
    }

    public ObjectNode infrastructureRef(String kind, String name) {
        ObjectNode reference = Json.object().put("kind", kind).put("name", name);
        return version == ApiVersion.V1BETA1
                ? reference.put("apiVersion", SmallCrds.INFRASTRUCTURE + "/v1beta1")
                : reference.put("apiGroup", SmallCrds.INFRASTRUCTURE);
    }

    /** A loose worker. A name that ends in "-" is a {@code generateName}. */
    public ObjectNode machine(Key cluster, String name) {
        ObjectNode machine = object("Machine", cluster.sibling(name));
        machine.withObject("/metadata/labels").put(Names.CLUSTER_NAME, cluster.name());
        return machine.set("spec", machineSpec(cluster, name + "infra"));
    }

    /** A worker of a MachineDeployment. */
    public ObjectNode worker(Key cluster, String name, String deployment) {
        ObjectNode machine = machine(cluster, name);
        machine.withObject("/metadata/labels").put(Names.DEPLOYMENT_NAME, deployment);
        return machine;
    }

    public ObjectNode controlPlane(Key cluster, String name, String kubernetesVersion) {
        ObjectNode machine = machine(cluster, name);
        machine.withObject("/metadata/labels").put(Names.CONTROL_PLANE, "");
        machine.withObject("/spec").put("version", kubernetesVersion);
        return machine;
    }

    /** A MachineDeployment or a MachineSet. */
    public ObjectNode scalable(String kind, Key cluster, String name, int replicas) {
        ObjectNode scalable = object(kind, cluster.sibling(name));
        scalable.withObject("/metadata/labels").put(Names.CLUSTER_NAME, cluster.name());
        ObjectNode spec =
                scalable.putObject("spec").put("clusterName", cluster.name()).put("replicas", replicas);
        spec.withObject("/selector/matchLabels").put("pool", name);
        spec.withObject("/template/metadata/labels").put("pool", name);
        spec.withObject("/template").set("spec", machineSpec(cluster, name));
        return scalable;
    }

    public static ObjectNode in(String domain, ObjectNode machine) {
        machine.withObject("/spec").put("failureDomain", domain);
        return machine;
    }

    public ObjectNode ownedBy(String kind, String name, String uid, ObjectNode object) {
        object.withArray("/metadata/ownerReferences")
                .addObject()
                .put("apiVersion", version.apiVersion())
                .put("kind", kind)
                .put("name", name)
                .put("uid", uid)
                .put("controller", true);
        return object;
    }

    private ObjectNode machineSpec(Key cluster, String infrastructureName) {
        ObjectNode spec = Json.object().put("clusterName", cluster.name());
        spec.putObject("bootstrap")
                .set(
                        "configRef",
                        version == ApiVersion.V1BETA1
                                ? yaml("{apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfig, name: c}")
                                : yaml("{apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfig, name: c}"));
        return spec.set("infrastructureRef", infrastructureRef("DockerMachine", infrastructureName));
    }

    private ObjectNode object(String kind, Key key) {
        ObjectNode object =
                Json.object().put("apiVersion", version.apiVersion()).put("kind", kind);
        object.putObject("metadata")
                .put("namespace", key.namespace())
                .put(key.name().endsWith("-") ? "generateName" : "name", key.name());
        return object;
    }
}
