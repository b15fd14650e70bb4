package io.zonewarden.scenarios;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.ApiServer;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * A test beside Cluster API's real controllers. Each method has a namespace and zones of its own on the one rig, so
 * methods and classes run concurrently. See docs/contributing.md.
 */
@Install
abstract class Scenario {
    /** Where the cloud runs a Machine that names no zone. It is the only zone that scenarios share. */
    static final String DEFAULT_ZONE = "a";

    private static final Pattern ZONE_REFERENCE = Pattern.compile("\\$([a-z])\\b");
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static Rig rig;
    private static Throwable rigFailure;

    final String namespace = "s" + COUNT.incrementAndGet();

    @RegisterExtension
    final BeforeEachCallback setUp = this::enter;

    @RegisterExtension
    final TestExecutionExceptionHandler showMachines = (context, failure) -> {
        throw new AssertionError(failure.getMessage() + "\n" + describe(), failure);
    };

    private final List<WorkloadCluster> clusters = new ArrayList<>();
    private final Set<String> changedZones = new HashSet<>();
    private final List<AutoCloseable> endings = new ArrayList<>();
    private boolean entered;
    private Path kubeconfig;

    /** Waits for a state. The limit is generous, since it only bounds a failing scenario. */
    static void await(ThrowingRunnable assertion) {
        polling()
                .atMost(Duration.ofSeconds(Long.getLong("scenarios.timeoutSeconds", 240)))
                .untilAsserted(assertion);
    }

    /** Fails as soon as the assertion does, within this time. */
    static void holds(Duration time, ThrowingRunnable assertion) {
        long end = System.nanoTime() + time.toNanos();
        polling().atMost(time.plusMinutes(1)).until(() -> {
            assertDoesNotThrow(assertion::run);
            return System.nanoTime() - end >= 0;
        });
    }

    /** Describes a Cluster named prod. Nothing exists until {@link ClusterBuilder#create}. */
    ClusterBuilder cluster() {
        return cluster("prod");
    }

    ClusterBuilder cluster(String name) {
        return new ClusterBuilder(this, name);
    }

    /** Starts a Cluster that runs pods, and waits for its workers. The rig needs its name to be unique. */
    LiveCluster live(int workers, String... options) throws IOException {
        return new LiveCluster(this, "live.py", namespace + "-live" + clusters.size(), workers, options);
    }

    void atTheEnd(AutoCloseable ending) {
        endings.add(ending);
    }

    /** The name that the rig and Zonewarden know for one of this scenario's zones, which are single letters. */
    String zone(String letter) {
        return letter.equals(DEFAULT_ZONE) ? letter : letter + "-" + namespace;
    }

    void zone(String letter, ZoneState state) {
        if (letter.equals(DEFAULT_ZONE)) {
            zonewarden().requireAlone();
        }
        changedZones.add(letter);
        fail(zone(letter), state);
    }

    /** @param name of a zone as the rig knows it, or of one Machine */
    void fail(String name, ZoneState state) {
        ObjectNode patch = Json.object();
        patch.putObject("data").put(name, state.name().toLowerCase(Locale.ROOT));
        api().mergePatch(Resource.CONFIG_MAPS.at(new Key("kube-system", "zones")), patch);
    }

    /** Replaces $a, $b and so on by the names of this scenario's zones. */
    String expand(String text) {
        return ZONE_REFERENCE.matcher(text).replaceAll(reference -> zone(reference.group(1)));
    }

    Zonewarden zonewarden() {
        return rig.zonewarden();
    }

    ApiServer server() {
        return rig.server();
    }

    KubeApi api() {
        return server().api();
    }

    /** Runs one of our commands as an administrator whose namespace is this scenario's. */
    Subprocess.Result cli(String... arguments) {
        return Service.run(Map.of("KUBECONFIG", kubeconfig.toString()), "", expandAll(Arrays.stream(arguments)));
    }

    /** The output of a kubectl that must succeed, in this scenario's namespace. */
    String kubectl(String... arguments) {
        return server().kubectl(expandAll(Stream.concat(Stream.of("-n", namespace), Arrays.stream(arguments))));
    }

    /** Applies manifests in this scenario's namespace. */
    void apply(String manifests) {
        server().kubectlWithInput(expand(manifests), "apply", "-n", namespace, "--validate=false", "-f", "-")
                .orThrow();
    }

    /** The messages of this scenario's Events with that reason, oldest first. */
    List<String> events(String reason) {
        return eventsWhere("reason=" + reason)
                .map(event -> Json.text(event, "message"))
                .toList();
    }

    WorkloadCluster watch(String name, List<String> zones) {
        WorkloadCluster cluster = new WorkloadCluster(this, name, zones, rig.client());
        clusters.add(cluster);
        return cluster;
    }

    /** Its Clusters go, so that the controllers spend no more time on them. Nothing waits for that. */
    @AfterEach
    void leave() throws Exception {
        if (entered) {
            try {
                List.copyOf(changedZones).forEach(letter -> zone(letter, ZoneState.OK));
                clusters.forEach(WorkloadCluster::close);
                for (AutoCloseable ending : endings) {
                    ending.close();
                }
            } finally {
                zonewarden().leave();
            }
        }
    }

    private void enter(ExtensionContext context) throws IOException, InterruptedException {
        Rig.requirePrerequisites();
        startRigOnce(context);
        Install ofMethod = context.getRequiredTestMethod().getAnnotation(Install.class);
        zonewarden().enter(ofMethod != null ? ofMethod : getClass().getAnnotation(Install.class));
        entered = true;
        // Not by the product's client, whose name in managedFields would look like a trace of an install.
        server().kubectl("create", "namespace", namespace);
        kubeconfig = server().kubeconfig(server().url(), server().adminToken(), namespace);
    }

    private static synchronized void startRigOnce(ExtensionContext context) {
        if (rig == null && rigFailure == null) {
            try {
                rig = new Rig();
                // JUnit closes it after the last scenario.
                context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).put(Rig.class, rig);
            } catch (IOException | RuntimeException e) {
                rigFailure = e;
            }
        }
        if (rigFailure != null) {
            throw new IllegalStateException("the rig did not start", rigFailure);
        }
    }

    private static ConditionFactory polling() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500));
    }

    private String[] expandAll(Stream<String> arguments) {
        return arguments.map(this::expand).toArray(String[]::new);
    }

    private Stream<JsonNode> eventsWhere(String fields) {
        return api().list(Resource.EVENTS, new Selection(namespace, "", fields, false), event -> event).stream()
                .sorted(Comparator.comparing(event -> Json.text(event.at("/metadata/creationTimestamp"))));
    }

    private String describe() {
        StringBuilder text = new StringBuilder();
        clusters.forEach(cluster -> text.append(cluster.describe()));
        text.append(kubectl("get", "outages", "-o", "jsonpath={.items[*].status}"))
                .append("\nEvents of the Clusters:\n");
        eventsWhere("involvedObject.kind=Cluster")
                .forEach(event -> text.append("  %s %s: %s%n"
                        .formatted(
                                Json.text(event.at("/metadata/creationTimestamp")),
                                Json.text(event, "reason"),
                                Json.text(event, "message"))));
        return text + "Logs: " + server().directory();
    }
}
