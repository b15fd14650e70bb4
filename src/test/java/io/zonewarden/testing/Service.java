package io.zonewarden.testing;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The packaged service as a process: the jar, or what the property {@code zonewarden.executable} names. */
public final class Service implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final String EXECUTABLE =
            System.getProperty("zonewarden.executable", "target/quarkus-app/quarkus-run.jar");

    /** The tests start a hundred JVMs. An archive of the classes that a demo loads spares each a fifth of its start. */
    private static final class QuickStart {
        static final List<String> OPTIONS = Boolean.getBoolean("zonewarden.archiveClasses") ? make() : List.of();

        private static List<String> make() {
            // Not under target, since JAVA_OPTS cannot carry a path with spaces.
            File archive = new File(System.getProperty("java.io.tmpdir"), "zonewarden-" + UUID.randomUUID() + ".jsa");
            archive.deleteOnExit();
            Subprocess.run(
                            List.of(
                                    JAVA,
                                    "-XX:TieredStopAtLevel=1",
                                    "-XX:+UseSerialGC",
                                    "-XX:ArchiveClassesAtExit=" + archive,
                                    "-jar",
                                    EXECUTABLE,
                                    "demo"),
                            Map.of(),
                            "")
                    .orThrow();
            return List.of(
                    "-XX:SharedArchiveFile=" + archive,
                    "-Xlog:cds=off",
                    "-Xlog:cds+dynamic=off",
                    "-XX:+UnlockDiagnosticVMOptions",
                    "-XX:-BytecodeVerificationRemote",
                    // Keystores that never leave memory would each take 10,000 rounds to encrypt.
                    "-Dkeystore.pkcs12.keyPbeIterationCount=1",
                    "-Djdk.tls.server.cipherSuites=" + System.getProperty("jdk.tls.server.cipherSuites", ""));
        }
    }

    private final int webhookPort;
    private final int metricsPort = Subprocess.freePort();
    private final Subprocess process;

    /** Starts {@code serve}, without waiting for it. */
    public Service(Path logDirectory, Map<String, String> variables) {
        this(command(), logDirectory, variables);
    }

    Service(List<String> program, Path logDirectory, Map<String, String> variables) {
        List<String> command = new ArrayList<>(program);
        command.add("serve");
        Map<String, String> environment = new HashMap<>(Map.of(
                "ZONEWARDEN_BIND_ADDRESS",
                "127.0.0.1",
                "ZONEWARDEN_WARM_UP_SECONDS",
                "0",
                "ZONEWARDEN_WEBHOOK_PORT",
                String.valueOf(Subprocess.freePort()),
                "ZONEWARDEN_METRICS_PORT",
                String.valueOf(metricsPort)));
        environment.putAll(variables);
        webhookPort = Integer.parseInt(environment.get("ZONEWARDEN_WEBHOOK_PORT"));
        process = new Subprocess(command, environment, logDirectory.resolve("service-" + metricsPort + ".log"));
    }

    /** Runs one command of the packaged program to its end. */
    public static Subprocess.Result run(Map<String, String> variables, String input, String... arguments) {
        return Subprocess.run(command(arguments), variables, input);
    }

    public static List<String> command(String... arguments) {
        return commandOf(EXECUTABLE, arguments);
    }

    /** @param executable a jar or a native executable */
    public static List<String> commandOf(String executable, String... arguments) {
        List<String> command = new ArrayList<>();
        if (executable.endsWith(".jar")) {
            command.add(JAVA);
            command.addAll(javaOptions(executable));
            command.add("-jar");
        }
        command.add(executable);
        command.addAll(List.of(arguments));
        return command;
    }

    public static List<String> javaOptions() {
        return javaOptions(EXECUTABLE);
    }

    private static List<String> javaOptions(String executable) {
        List<String> options = new ArrayList<>(List.of(System.getProperty(
                        "zonewarden.java.options", "-Xmx256m -Xmn24m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
                .split(" ")));
        if (executable.equals(EXECUTABLE) && executable.endsWith(".jar")) {
            options.addAll(QuickStart.OPTIONS);
        }
        return options;
    }

    public Service awaitReady() {
        eventually(() -> {
            process.requireAlive();
            assertThat(probe("/readyz")).as("/readyz; the log:%n%s", log()).isEqualTo(200);
        });
        return this;
    }

    public int webhookPort() {
        return webhookPort;
    }

    public int metricsPort() {
        return metricsPort;
    }

    public String url() {
        return "https://127.0.0.1:" + webhookPort;
    }

    public Subprocess process() {
        return process;
    }

    public String log() {
        return process.log();
    }

    /** The status of a probe, or 0 when nothing answers. */
    public int probe(String path) {
        try {
            return get(path).statusCode();
        } catch (IOException unanswered) {
            return 0;
        }
    }

    public String metrics() {
        try {
            return get("/metrics").body();
        } catch (IOException e) {
            throw new AssertionError("no metrics; the log:\n" + log(), e);
        }
    }

    /** The sum of the series with this name and these labels, each given as {@code name=value}. */
    public double metric(String name, String... labels) {
        return metrics()
                .lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .filter(line -> Arrays.stream(labels)
                        .map(label -> label.replaceFirst("=", "=\"") + "\"")
                        .allMatch(label -> line.contains("{" + label) || line.contains("," + label)))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
        process.close();
    }

    private HttpResponse<String> get(String path) throws IOException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + metricsPort + path))
                .header("Accept", "text/plain")
                .timeout(Duration.ofSeconds(20))
                .build();
        try {
            return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
    }
}
