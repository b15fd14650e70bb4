package io.zonewarden.platform.config;

import io.zonewarden.platform.text.NameSyntax;
import java.util.Optional;

/** The name that our Service and both WebhookConfigurations share. A prefix or a chart's override changes it. */
public record InstallName(String value) {
    public static final InstallName DEFAULT = new InstallName("zonewarden");

    public static InstallName from(Environment environment) {
        return environment
                .parsed(
                        "ZONEWARDEN_NAME",
                        "use the name of the Service: up to 63 lower-case letters, digits and hyphens",
                        text -> NameSyntax.isDnsLabel(text) ? Optional.of(new InstallName(text)) : Optional.empty())
                .orElse(DEFAULT);
    }
}
