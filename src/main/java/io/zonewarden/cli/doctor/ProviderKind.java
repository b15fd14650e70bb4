package io.zonewarden.cli.doctor;

import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.platform.json.Key;

/** A provider's kind, and a namespace in which it is in use. */
record ProviderKind(String group, String version, String kind, String namespace) {
    static ProviderKind of(Reference reference) {
        return new ProviderKind(
                reference.group(),
                reference.version(),
                reference.kind(),
                reference.key().namespace());
    }

    Reference reference() {
        return new Reference(group, version, kind, new Key(namespace, ""));
    }
}
