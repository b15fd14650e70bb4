package io.zonewarden.webhook.clusterspec.pharos;

import io.zonewarden.platform.yaml.Source;
import io.zonewarden.webhook.clusterspec.findings.SchemaCheck;
import org.jspecify.annotations.Nullable;

/** The structure of a Pharos file, from the JSON Schema that editors use too. */
final class PharosSchema {
    private static @Nullable SchemaCheck loaded;

    private PharosSchema() {}

    /** Loaded on first use, and not by a static initialiser, which a native build would run while it compiles. */
    static synchronized SchemaCheck get() {
        if (loaded == null) {
            loaded = new SchemaCheck(Source.resource("/schemas/pharos-cluster.schema.json")
                    .objects()
                    .get(0));
        }
        return loaded;
    }
}
