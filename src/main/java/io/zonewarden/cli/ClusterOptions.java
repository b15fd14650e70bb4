package io.zonewarden.cli;

import io.fabric8.kubernetes.client.Config;
import io.zonewarden.kube.KubeApi;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** kubectl's options, for commands that talk to a cluster. No file is read until the API or namespace is asked for. */
final class ClusterOptions {
    enum Output {
        TEXT,
        JSON
    }

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Default: that of the context.")
    private String namespace = "";

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "Default: the files in KUBECONFIG, else ~/.kube/config.")
    private @Nullable Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "Default: the kubeconfig's current-context.")
    private String context = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default) or json.")
    private Output output = Output.TEXT;

    private @Nullable Config config;
    private @Nullable KubeApi api;

    KubeApi api() {
        if (api == null) {
            api = Kubeconfigs.connect(config());
        }
        return api;
    }

    String namespace() {
        return givenNamespace()
                .or(() -> Optional.ofNullable(config().getNamespace()).filter(name -> !name.isEmpty()))
                .orElse("default");
    }

    /** What {@code -n} says, for work on files, which needs no kubeconfig. */
    Optional<String> givenNamespace() {
        return Optional.of(namespace).filter(name -> !name.isEmpty());
    }

    boolean json() {
        return output == Output.JSON;
    }

    private Config config() {
        if (config == null) {
            config = kubeconfig == null ? Kubeconfigs.find(context) : Kubeconfigs.read(kubeconfig, context);
        }
        return config;
    }
}
