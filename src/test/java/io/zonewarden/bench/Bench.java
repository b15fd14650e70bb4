package io.zonewarden.bench;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A control plane, and our builds that run beside it. */
final class Bench implements AutoCloseable {
    static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("ROUNDS", "5"));
    static final String JVM = "Zonewarden, JVM";
    static final String NATIVE = "Zonewarden, native";
    static final String FLOOR = "Floor";

    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    /** Without the last option a full collection leaves filler behind, which a histogram counts as live. */
    private static final String JAVA_OPTIONS =
            System.getenv().getOrDefault("JAVA_OPTS", "-Xmx256m -XX:+UseSerialGC -XX:MarkSweepDeadRatio=0");

    final ControlPlane plane;
    final Installation installation;
    final ReviewClient client;

    private final Map<String, Service> services = new HashMap<>();
    private List<String> pin = List.of();

    /** @param variables for the API server */
    Bench(Map<String, String> variables) throws IOException {
        plane = new ControlPlane(variables);
        client = ReviewClient.trusting(plane.certificate(), HttpClient.Version.HTTP_1_1);
        plane.installClusterApi(ApiVersion.V1BETA2);
        installation = new Installation(plane).withShippedTimeouts();
    }

    /** Contenders started from now on get the first core, and leave the second to the load generator. */
    void pinContenders() {
        pin = List.of("taskset", "-c", "0");
    }

    List<String> pinned(List<String> command) {
        return concat(pin, command);
    }

    /** Our builds by name. */
    static Map<String, List<String>> builds() {
        Map<String, List<String>> builds = new LinkedHashMap<>();
        builds.put(JVM, java("target/quarkus-app/quarkus-run.jar"));
        path("NATIVE").ifPresent(executable -> builds.put(NATIVE, List.of(executable)));
        return builds;
    }

    /** For a part that takes one build: the native one, if it is at hand. */
    static String fastest() {
        return builds().containsKey(NATIVE) ? NATIVE : JVM;
    }

    List<Contender> ours() {
        return builds().keySet().stream().map(this::ours).toList();
    }

    Contender ours(String build) {
        Service service = launch(build).awaitReady();
        services.put(build, service);
        return new Contender(
                build,
                service.process().pid(),
                service.url(),
                "/validate/pods",
                service.metricsPort(),
                build.equals(JVM));
    }

    /** Unlabelled namespaces are restricted for every contender, which keeps the built-in plugin out of the way. */
    Service launch(String build) {
        return installation.launch(
                pinned(builds().get(build)),
                Map.of("ZONEWARDEN_POD_SECURITY_DEFAULT_ENFORCE", "restricted", "ZONEWARDEN_WARM_UP_SECONDS", ""));
    }

    /** What the API server and etcd have used so far. */
    double planeCpuSeconds() {
        return ProcessHandle.current()
                .children()
                .map(ProcessHandle::info)
                .filter(info -> info.command()
                        .filter(path -> path.endsWith("/kube-apiserver") || path.endsWith("/etcd"))
                        .isPresent())
                .mapToDouble(info -> info.totalCpuDuration().orElseThrow().toMillis() / 1e3)
                .sum();
    }

    Service service(Contender contender) {
        return services.get(contender.name());
    }

    /** Sends one namespace's creates of a resource to a webhook, and fails them if it does not answer. */
    void register(String type, String namespace, String resource, String url, String matchConditions) {
        plane.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: %sWebhookConfiguration
                metadata: {name: %s}
                webhooks:
                  - name: bench.zonewarden.io
                    admissionReviewVersions: [v1]
                    clientConfig: {url: "%s", caBundle: %s}
                    sideEffects: NoneOnDryRun
                    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %2$s}}
                    rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: [%s], operations: [CREATE]}]
                    matchConditions: %s
                """.formatted(type, namespace, url, plane.certificate().base64(), resource, matchConditions));
    }

    @Override
    public void close() throws Exception {
        plane.close();
    }

    static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    static List<String> java(String jar, String... properties) {
        List<String> command = new ArrayList<>(List.of(JAVA));
        command.addAll(List.of(JAVA_OPTIONS.split(" ")));
        command.addAll(List.of(properties));
        command.addAll(List.of("-jar", jar));
        return command;
    }

    static Optional<String> path(String variable) {
        return Optional.ofNullable(System.getenv(variable)).filter(path -> !path.isEmpty());
    }
}
