package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.util.Optional;

/**
 * A reference to a provider's object.
 *
 * @param version "" in v1beta2, where the CRD's contract label gives it
 */
public record Reference(String group, String version, String kind, Key key) {

    /** An object's {@code spec.infrastructureRef}, which Cluster API keeps within the object's namespace. */
    public static Optional<Reference> infrastructureOf(JsonNode object, String namespace) {
        return of(object.path("spec").path("infrastructureRef"), namespace);
    }

    public static Optional<Reference> bootstrapOf(JsonNode object, String namespace) {
        return of(object.at("/spec/bootstrap/configRef"), namespace);
    }

    public static Optional<Reference> controlPlaneOf(JsonNode cluster) {
        return of(cluster.path("spec").path("controlPlaneRef"), Key.of(cluster).namespace());
    }

    /** What to say when the API server refuses to show its object. */
    public String forbidden() {
        return Text.printable(
                "may not read " + kind + " " + key.name() + "; grant get on that kind in the API group " + group);
    }

    private static Optional<Reference> of(JsonNode reference, String namespace) {
        String apiVersion = Json.shortText(reference, "apiVersion");
        int slash = apiVersion.indexOf('/');
        String group = slash < 0 ? Json.shortText(reference, "apiGroup") : apiVersion.substring(0, slash);
        String kind = Json.shortText(reference, "kind");
        String name = Json.shortText(reference, "name");
        return group.isEmpty() || kind.isEmpty() || name.isEmpty()
                ? Optional.empty()
                : Optional.of(new Reference(group, apiVersion.substring(slash + 1), kind, new Key(namespace, name)));
    }
}
