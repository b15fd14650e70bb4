package io.zonewarden.cli.serve;

import io.quarkus.runtime.QuarkusBindException;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kube.UnusableCertificateException;
import io.zonewarden.platform.kubeconfig.KubeconfigException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The seam between our commands and Quarkus: our variables become its properties, and its exit becomes ours. */
public final class ServiceProperties {
    private static final int SIGINT_EXIT = 130;
    private static final int SIGTERM_EXIT = 143;

    private ServiceProperties() {}

    public static void apply(Environment environment) {
        String address = environment.text("ZONEWARDEN_BIND_ADDRESS").orElse("0.0.0.0");
        set("quarkus.http.host", address);
        set("quarkus.management.host", address);
        set(
                "quarkus.http.ssl-port",
                environment.integer("ZONEWARDEN_WEBHOOK_PORT", 1, 65_535).orElse(9443));
        set(
                "quarkus.management.port",
                environment.integer("ZONEWARDEN_METRICS_PORT", 1, 65_535).orElse(8080));
        set(
                "quarkus.log.console.json.enabled",
                oneOf(environment, "ZONEWARDEN_LOG_FORMAT", "text", "json").equals("json"));
        set(
                "quarkus.log.category.\"io.zonewarden\".level",
                oneOf(environment, "ZONEWARDEN_LOG_LEVEL", "info", "debug", "warn", "error"));
    }

    public static void exit(Integer code, @Nullable Throwable failure) {
        if (failure == null && (code == SIGINT_EXIT || code == SIGTERM_EXIT)) {
            return;
        }
        if (failure != null) {
            report(failure);
        }
        System.exit(failure == null && code == ExitCode.FINE ? ExitCode.FINE : ExitCode.FAILED);
    }

    private static void report(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ConfigurationException
                    || cause instanceof KubeconfigException
                    || cause instanceof UnusableCertificateException) {
                System.err.println("zonewarden: " + cause.getMessage());
                return;
            }
            if (cause instanceof QuarkusBindException
                    || cause instanceof SocketException
                    || cause instanceof UnknownHostException) {
                System.err.println("zonewarden: cannot listen: " + cause.getMessage()
                        + "; check ZONEWARDEN_BIND_ADDRESS, ZONEWARDEN_WEBHOOK_PORT and ZONEWARDEN_METRICS_PORT");
                return;
            }
        }
        failure.printStackTrace(System.err);
    }

    /** The first choice is the default. */
    private static String oneOf(Environment environment, String variable, String... choices) {
        return environment
                .parsed(
                        variable,
                        "use one of " + String.join(", ", choices),
                        value -> Stream.of(choices).filter(value::equals).findFirst())
                .orElse(choices[0]);
    }

    private static void set(String property, Object value) {
        System.setProperty(property, value.toString());
    }
}
