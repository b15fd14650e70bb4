package io.zonewarden.scheduler;

import io.zonewarden.platform.certs.CertificateFiles.Source;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

record SchedulerSettings(int port, Source certificate, Source clientAuthority) {
    static final String PORT = "ZONEWARDEN_SCHEDULER_PORT";

    /** Empty while the extender is off. */
    static Optional<SchedulerSettings> from(Environment environment, Set<Integer> ourOtherPorts) {
        if (environment.text(PORT).orElse("off").equalsIgnoreCase("off")) {
            return Optional.empty();
        }
        int port = environment.integer(PORT, 1, 65_535).orElseThrow();
        // Vert.x would let two servers share the port, and hand them its connections in turn.
        if (ourOtherPorts.contains(port)) {
            throw new ConfigurationException(
                    PORT, String.valueOf(port), "use neither the webhook nor the metrics port");
        }
        return Optional.of(new SchedulerSettings(
                port,
                required(environment, "scheduler", "ZONEWARDEN_SCHEDULER_CERT_DIR"),
                required(environment, "scheduler-client-ca", "ZONEWARDEN_SCHEDULER_CLIENT_CA_FILE")));
    }

    private static Source required(Environment environment, String name, String variable) {
        return environment
                .text(variable)
                .map(path -> new Source(name, variable, Path.of(path)))
                .orElseThrow(() -> new ConfigurationException(variable, "", "set it to a path, or unset " + PORT));
    }
}
