package io.zonewarden.platform.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;

/** An object's namespace and name. The namespace of a cluster-scoped object is "". */
public record Key(String namespace, String name) implements Comparable<Key> {
    private static final Comparator<Key> ORDER =
            Comparator.comparing(Key::namespace).thenComparing(Key::name);

    public static Key of(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        return new Key(Json.sharedText(metadata, "namespace"), Json.text(metadata, "name"));
    }

    public static Key clusterScoped(String name) {
        return new Key("", name);
    }

    /** Another object in the same namespace. */
    public Key sibling(String otherName) {
        return new Key(namespace, otherName);
    }

    @Override
    public int compareTo(Key other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return namespace.isEmpty() ? name : namespace + "/" + name;
    }
}
