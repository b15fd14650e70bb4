package io.zonewarden.platform.config;

import java.util.Optional;

/** The name that our Service and both WebhookConfigurations share. A prefix or a chart's override changes it. */
public record InstallName(String value) {
    public static final InstallName DEFAULT = new InstallName("zonewarden");

    public static InstallName from(Environment environment) {
        return environment
                .parsed(
                        "ZONEWARDEN_NAME",
                        "use the name of the Service: up to 63 lower-case letters, digits and hyphens",
                        text -> Optional.of(text)
                                .filter(name -> name.matches("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"))
                                .map(InstallName::new))
                .orElse(DEFAULT);
    }
}
