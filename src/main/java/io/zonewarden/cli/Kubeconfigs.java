package io.zonewarden.cli;

import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.zonewarden.config.Environment;
import io.zonewarden.kube.KubeApi;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * Reads the user's own kubeconfig as kubectl does. Left alone, fabric8 answers a misspelt context with the current
 * one, and a missing file with a guessed server: either would aim a command at the wrong cluster.
 */
final class Kubeconfigs {
    private Kubeconfigs() {}

    /** The files in KUBECONFIG, else ~/.kube/config, else the credentials of the pod that we run in. */
    static Config find(String context) {
        Environment environment = Environment.system();
        String places = environment
                .text("KUBECONFIG")
                .orElseGet(() -> Path.of(
                                environment.text("HOME").orElse(System.getProperty("user.home")), ".kube", "config")
                        .toString());
        List<Path> files = Arrays.stream(places.split(File.pathSeparator))
                .map(Path::of)
                .filter(file -> Files.isRegularFile(file) && file.toFile().length() > 0)
                .toList();
        if (!files.isEmpty()) {
            return merge(files, context);
        }
        if (context.isEmpty()
                && environment.text("KUBERNETES_SERVICE_HOST").isPresent()
                && Files.exists(Path.of(Config.KUBERNETES_SERVICE_ACCOUNT_TOKEN_PATH))) {
            return Config.autoConfigure(null);
        }
        throw new CommandFailure("no kubeconfig at " + places + ": set KUBECONFIG to your kubeconfig file");
    }

    /** @param context "" for the file's current-context */
    static Config read(Path file, String context) {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new CommandFailure("cannot read the kubeconfig " + file + ": check its path and permissions");
        }
        return merge(List.of(file), context);
    }

    static KubeApi connect(Config config) {
        config.setRequestRetryBackoffLimit(0);
        try {
            KubernetesClient client =
                    new KubernetesClientBuilder().withConfig(config).build();
            return new KubeApi(() -> client);
        } catch (RuntimeException e) {
            throw new CommandFailure("cannot use the kubeconfig's certificates, key or proxy for "
                    + config.getMasterUrl() + ": " + Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    private static Config merge(List<Path> files, String context) {
        var parsed = files.stream().map(Kubeconfigs::parse).toList();
        String where = String.join(", ", files.stream().map(Path::toString).toList());
        String wanted = context.isEmpty()
                ? parsed.stream()
                        .map(file -> file.getCurrentContext())
                        .filter(name -> name != null && !name.isEmpty())
                        .findFirst()
                        .orElseThrow(() -> new CommandFailure(where + " has no current-context: set one"))
                : context;
        List<NamedContext> contexts = parsed.stream()
                .flatMap(file -> Optional.ofNullable(file.getContexts()).orElse(List.of()).stream())
                .filter(named -> named.getContext() != null)
                .toList();
        String cluster = contexts.stream()
                .filter(named -> wanted.equals(named.getName()))
                .findFirst()
                .map(named -> String.valueOf(named.getContext().getCluster()))
                .orElseThrow(() -> new CommandFailure(where + " has no context \"" + wanted + "\": use one of "
                        + contexts.stream().map(NamedContext::getName).toList()));
        // Checked first, since fabric8 probes an address without a scheme, and may settle for plain HTTP.
        String server = parsed.stream()
                .flatMap(file -> Optional.ofNullable(file.getClusters()).orElse(List.of()).stream())
                .filter(named -> cluster.equals(named.getName()) && named.getCluster() != null)
                .findFirst()
                .map(named -> named.getCluster().getServer())
                .orElse("");
        if (!server.matches("https?://[^/\\s]+\\S*")) {
            throw new CommandFailure("the context \"" + wanted + "\" of " + where
                    + " names no server URL: give its cluster one, such as https://host:6443");
        }
        Config config = Config.empty();
        try {
            KubeConfigUtils.merge(config, wanted, parsed.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
        } catch (RuntimeException e) {
            throw new CommandFailure(
                    "cannot use the context \"" + wanted + "\" of " + where + ": check its cluster and its user");
        }
        useProxyVariables(config);
        return config;
    }

    private static io.fabric8.kubernetes.api.model.Config parse(Path file) {
        try {
            return KubeConfigUtils.parseConfig(file.toAbsolutePath().toFile());
        } catch (RuntimeException e) {
            // The parser's message quotes the file, which holds credentials.
            throw new CommandFailure(file + " is not a kubeconfig: `kubectl config view` shows what is wrong with it");
        }
    }

    private static void useProxyVariables(Config config) {
        if (config.getHttpsProxy() == null && config.getHttpProxy() == null) {
            variable("HTTPS_PROXY").ifPresent(config::setHttpsProxy);
            config.setNoProxy(("localhost,127.0.0.1," + variable("NO_PROXY").orElse("")).split("\\s*,\\s*"));
        }
    }

    private static Optional<String> variable(String name) {
        Environment environment = Environment.system();
        return environment.text(name).or(() -> environment.text(name.toLowerCase(Locale.ROOT)));
    }
}
