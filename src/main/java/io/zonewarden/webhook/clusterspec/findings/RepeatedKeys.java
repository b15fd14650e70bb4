package io.zonewarden.webhook.clusterspec.findings;

import io.zonewarden.platform.yaml.Document.RepeatedKey;
import io.zonewarden.platform.yaml.FieldPath;

/** A key written twice silently loses its first value, which may be a whole section. */
public final class RepeatedKeys {
    private RepeatedKeys() {}

    public static Finding finding(RepeatedKey repeated) {
        return new Finding(
                Rule.REPEATED_KEY,
                FieldPath.ROOT,
                "the key " + Findings.quote(repeated.key()) + " is repeated, so its value on line "
                        + repeated.first().line() + " is lost; merge the two, or remove one",
                repeated.key());
    }
}
