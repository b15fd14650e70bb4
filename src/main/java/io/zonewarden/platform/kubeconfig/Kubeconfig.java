package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.AsBuilt;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** One context of the user's own kubeconfig. A name that leads nowhere is an error, never a reason to try another. */
public final class Kubeconfig implements Connection {
    private final KubeconfigFiles files;
    private final String name;
    private final KubeconfigEntry context;
    private final KubeconfigEntry cluster;
    private final URL server;
    private final Environment environment;

    private Kubeconfig(KubeconfigFiles files, String wanted, Environment environment) {
        this.files = files;
        this.environment = environment;
        name = wanted.isEmpty() ? files.currentContext() : wanted;
        Map<String, KubeconfigEntry> contexts = files.named("context");
        context = Optional.ofNullable(contexts.get(name))
                .orElseThrow(() -> new KubeconfigException(
                        files + " has no context \"" + name + "\": use one of " + contexts.keySet()));
        cluster = Optional.ofNullable(files.named("cluster").get(context.text("cluster")))
                .orElseThrow(this::noServer);
        server = url(cluster.text("server")).orElseThrow(this::noServer);
    }

    /** @param context "" for the file's current-context */
    public static Kubeconfig read(Path file, String context, Environment environment) {
        KubeconfigFiles files = new KubeconfigFiles(List.of(file));
        if (files.paths().isEmpty()) {
            throw new KubeconfigException("the kubeconfig " + file + " is empty: check its path");
        }
        return new Kubeconfig(files, context, environment);
    }

    /** The files in KUBECONFIG, else ~/.kube/config, else the credentials of the pod that we run in. */
    public static Connection find(String context, Environment environment) {
        String home = environment.text("HOME").orElse(System.getProperty("user.home"));
        String places = environment
                .text("KUBECONFIG")
                .orElseGet(() -> Path.of(home, ".kube", "config").toString());
        KubeconfigFiles files = new KubeconfigFiles(Arrays.stream(places.split(File.pathSeparator))
                .filter(place -> !place.isEmpty())
                .map(Path::of)
                .filter(Files::exists)
                .toList());
        if (!files.paths().isEmpty()) {
            return new Kubeconfig(files, context, environment);
        }
        if (context.isEmpty() && InCluster.isPresent(environment)) {
            return new InCluster(Config.autoConfigure(null), environment);
        }
        throw new KubeconfigException("no kubeconfig at " + places + ": set KUBECONFIG to your kubeconfig file");
    }

    public String server() {
        return server.toString();
    }

    @Override
    public String namespace() {
        return context.has("namespace") ? context.text("namespace") : "default";
    }

    @Override
    public KubernetesClient open(KubernetesClientBuilder builder) {
        Config config = Config.empty();
        config.setMasterUrl(server().endsWith("/") ? server() : server() + "/");
        config.setNamespace(namespace());
        config.setRequestRetryBackoffLimit(0);
        KubeconfigEntry user = user();
        Optional<ProxySettings> proxy = ProxySettings.of(cluster, server, environment);
        Impersonation impersonation = new Impersonation(user);
        TlsSettings tls = new TlsSettings(cluster);
        // Last, so that nobody is asked to log in for a kubeconfig that is then refused.
        Credentials credentials = credentials();
        HttpClient.Builder http = tls.transport(credentials.certificate())
                .tlsVersions(config.getTlsVersions())
                .connectTimeout(config.getConnectionTimeout(), TimeUnit.MILLISECONDS)
                .followAllRedirects()
                .addOrReplaceInterceptor("impersonation", impersonation)
                .addOrReplaceInterceptor("authorization", new Authorization(credentials, this::renewedCredentials));
        http.tag(config.getRequestConfig());
        proxy.ifPresent(found -> found.applyTo(http));
        return builder.withConfig(config)
                .withHttpClientFactory(new AsBuilt(http))
                .build();
    }

    private KubeconfigEntry user() {
        if (!context.has("user")) {
            return new KubeconfigEntry(context.file(), "", Json.object());
        }
        return Optional.ofNullable(files.named("user").get(context.text("user")))
                .orElseThrow(() -> context.invalid(
                        "user", "is \"" + context.text("user") + "\", which is not among the users: add it"));
    }

    /** Like kubectl, we send none over plain HTTP. */
    private Credentials credentials() {
        return server.getProtocol().equals("https")
                ? Credentials.of(user(), cluster, () -> OidcProvider.token(user(), files.paths(), name))
                : Credentials.NONE;
    }

    /** If the context has come to mean another server or role, its new credentials are not for this connection. */
    private Credentials renewedCredentials() {
        Kubeconfig now = new Kubeconfig(files.reread(), name, environment);
        boolean same =
                now.server().equals(server()) && new Impersonation(now.user()).isSameAs(new Impersonation(user()));
        return (same ? now : this).credentials();
    }

    private KubeconfigException noServer() {
        return new KubeconfigException(
                "the context \"" + name + "\" of " + files + " names no server URL: give the cluster \""
                        + context.text("cluster") + "\" one, such as https://host:6443");
    }

    private static Optional<URL> url(String text) {
        try {
            return text.matches("https?://[^/@?#]+(/[^?#]*)?")
                    ? Optional.of(URI.create(text).toURL()).filter(url -> url.getPort() <= 65_535)
                    : Optional.empty();
        } catch (IllegalArgumentException | MalformedURLException e) {
            return Optional.empty();
        }
    }
}
