package io.zonewarden.platform.kube;

import io.zonewarden.platform.json.Key;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;

/** One version of a kind, as the API server serves it. The core group is "". */
public record Resource(String group, String version, String plural) {
    public static final Resource CONFIG_MAPS = new Resource("", "v1", "configmaps");
    public static final Resource EVENTS = new Resource("", "v1", "events");
    public static final Resource NAMESPACES = new Resource("", "v1", "namespaces");
    public static final Resource NODES = new Resource("", "v1", "nodes");
    public static final Resource PODS = new Resource("", "v1", "pods");
    public static final Resource SECRETS = new Resource("", "v1", "secrets");
    public static final Resource CRDS = new Resource("apiextensions.k8s.io", "v1", "customresourcedefinitions");
    public static final Resource DEPLOYMENTS = new Resource("apps", "v1", "deployments");
    public static final Resource REPLICA_SETS = new Resource("apps", "v1", "replicasets");

    /** "" for the core group. */
    public static String groupOf(String apiVersion) {
        return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    }

    public String apiVersion() {
        return group.isEmpty() ? version : group + "/" + version;
    }

    /** As RBAC and kubectl name it: machines.cluster.x-k8s.io. */
    public String qualifiedName() {
        return group.isEmpty() ? plural : plural + "." + group;
    }

    /** The same resource's subresource, for requests that name one object. */
    public Target at(Key key, String subresource) {
        return new Target(at(key).path() + "/" + subresource);
    }

    public Target at(Key key) {
        return new Target(collectionPath(key.namespace()) + "/" + segment(key.name()));
    }

    /** The address of one object or subresource. */
    public record Target(String path) {}

    String groupPath() {
        return (group.isEmpty() ? "api/" : "apis/" + segment(group) + "/") + segment(version);
    }

    String collectionPath(String namespace) {
        return groupPath() + (namespace.isEmpty() ? "" : "/namespaces/" + segment(namespace)) + "/" + segment(plural);
    }

    /** Names come from users' objects, and must not be able to address anything else. */
    static String segment(String name) {
        if (name.isEmpty() || name.equals(".") || name.equals("..") || name.contains("/") || name.contains("%")) {
            throw new ApiException(400, "\"" + name + "\" cannot be the name of a Kubernetes object");
        }
        return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
