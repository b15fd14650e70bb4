import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.testing.ControlPlaneLauncher;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** Starts the playground's parts in order, and keeps them going. The script {@code run} compiles and starts it. */
final class Playground {
    private static final String NAMESPACE = "zonewarden-system";

    /** Seconds where production waits minutes. */
    private static final Map<String, String> PACE = Map.of(
            "ZONEWARDEN_NOT_READY_GRACE", "2s",
            "ZONEWARDEN_PROVISION_TIMEOUT", "30s",
            "ZONEWARDEN_BACKOFF_INITIAL", "15s",
            "ZONEWARDEN_DRAIN_SECONDS", "0");

    private final Path manifests;
    private final Path state;
    private final Programs programs;

    private Playground(Path manifests, Path state) {
        this.manifests = manifests;
        this.state = state;
        this.programs = new Programs(state);
    }

    public static void main(String[] arguments) throws InterruptedException {
        Playground playground =
                new Playground(Path.of(arguments[0]), Path.of(arguments[1]).toAbsolutePath());
        Runtime.getRuntime().addShutdownHook(new Thread(playground.programs::stop));
        // A script that is killed outright cannot tell us to stop.
        ProcessHandle.current().parent().ifPresent(script -> script.onExit().thenRun(() -> System.exit(2)));
        try {
            playground.run();
        } catch (IOException | RuntimeException e) {
            // Ctrl-C reaches the children before the script can tell us.
            Thread.sleep(500);
            if (!playground.programs.stopped()) {
                System.err.println("playground: " + (e instanceof IOException ? e.getMessage() : e));
            }
            System.exit(2);
        }
    }

    private void run() throws IOException, InterruptedException {
        System.out.println("Starting etcd and kube-apiserver");
        ControlPlaneLauncher plane = new ControlPlaneLauncher(state);
        KubeApi api = start(plane);

        System.out.println("Installing and starting Zonewarden");
        int webhookPort = ControlPlaneLauncher.freePort();
        int metricsPort = ControlPlaneLauncher.freePort();
        serve(plane, install(webhookPort), webhookPort, metricsPort);

        System.out.println("Creating the example Clusters");
        StandIn standIn = new StandIn(api);
        programs.kubectl("apply", "-f", manifests.resolve("clusters.yaml").toString());
        // A Machine that comes before its Cluster's zones is placed later, in an order that the tutorial cannot show.
        for (String cluster : programs.kubectl("get", "clusters", "-o=jsonpath={.items[*].metadata.name}")
                .split(" ")) {
            programs.await("Zonewarden to place a Machine in " + cluster, () -> {
                standIn.publishZones();
                return placesMachines(cluster);
            });
        }
        programs.await("the example Machines", () -> !standIn.reconcile());
        // prod is its own workload cluster.
        programs.kubectl("create", "secret", "generic", "prod-kubeconfig", "--from-file=value=kubeconfig");
        programs.kubectl("apply", "-f", manifests.resolve("apps.yaml").toString());
        standIn.reconcile();
        announce(metricsPort);

        while (true) {
            Thread.sleep(500);
            programs.requireAlive();
            try {
                standIn.reconcile();
            } catch (ApiException e) {
                if (!programs.stopped() && !e.isConflict() && !e.isNotFound()) {
                    System.err.println("stand-in: " + e.getMessage());
                }
            }
        }
    }

    /** Returns the administrator's API, once it is ready. */
    private KubeApi start(ControlPlaneLauncher plane) throws IOException, InterruptedException {
        writeKubeconfig(plane, "kubeconfig", plane.adminToken(), "default");
        plane.startEtcd(programs::serve);
        plane.startApiServer(programs::serve);
        programs.await("kube-apiserver", () -> programs.kubectl("get", "--raw", "/readyz").equals("ok"));
        // An empty configuration, so that nothing of the user's own cluster is picked up.
        KubernetesClient client = new KubernetesClientBuilder()
                .withConfig(new ConfigBuilder(Config.empty())
                        .withMasterUrl(plane.url())
                        .withCaCertData(plane.certificate().base64())
                        .withOauthToken(plane.adminToken())
                        .withRequestRetryBackoffLimit(0)
                        .build())
                .build();
        return new KubeApi(() -> client);
    }

    private Path writeKubeconfig(ControlPlaneLauncher plane, String name, String token, String namespace)
            throws IOException {
        String text = ControlPlaneLauncher.kubeconfig("playground", plane.url(), plane.certificate(), token, namespace);
        return Files.writeString(state.resolve(name), text);
    }

    /** Applies the real manifests with the webhooks pointed at loopback, and returns their Deployment's variables. */
    private Map<String, String> install(int webhookPort) throws IOException, InterruptedException {
        Map<String, String> variables = new HashMap<>();
        ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
        ArrayNode items = list.putArray("items");
        for (Object document : new Yaml().loadAll(programs.kubectl("kustomize", manifests.toString()))) {
            JsonNode object = Json.MAPPER.valueToTree(document);
            for (JsonNode webhook : object.path("webhooks")) {
                String url = "https://127.0.0.1:" + webhookPort + Json.text(webhook.at("/clientConfig/service/path"));
                ((ObjectNode) webhook).putObject("clientConfig").put("url", url);
            }
            for (JsonNode variable : object.at("/spec/template/spec/containers/0/env")) {
                variables.put(Json.text(variable, "name"), Json.text(variable, "value"));
            }
            items.add(object);
        }
        Path rendered = Files.write(state.resolve("install.json"), Json.bytes(list));
        programs.kubectl("create", "--validate=false", "-f", rendered.toString());
        programs.await(
                "the CRDs",
                () -> !programs.kubectl("wait", "--for=condition=Established", "crd", "--all")
                        .isEmpty());
        return variables;
    }

    /** Under its own ServiceAccount, issuing its own certificate, as in a cluster. */
    private void serve(ControlPlaneLauncher plane, Map<String, String> deployed, int webhookPort, int metricsPort)
            throws IOException, InterruptedException {
        String token = programs.kubectl("create", "token", "zonewarden", "-n", NAMESPACE, "--duration=720h");
        Path kubeconfig = writeKubeconfig(plane, "zonewarden.kubeconfig", token.strip(), NAMESPACE);
        Map<String, String> variables = new HashMap<>(deployed);
        variables.putAll(PACE);
        System.getenv().forEach((name, value) -> {
            if (name.startsWith("ZONEWARDEN_") && !name.equals("ZONEWARDEN_CERT_DIR")) {
                variables.put(name, value);
            }
        });
        variables.putAll(Map.of(
                "KUBECONFIG",
                kubeconfig.toString(),
                "ZONEWARDEN_NAMESPACE",
                NAMESPACE,
                "ZONEWARDEN_BIND_ADDRESS",
                "127.0.0.1",
                "ZONEWARDEN_CERT_HOSTS",
                "127.0.0.1",
                "ZONEWARDEN_WEBHOOK_PORT",
                String.valueOf(webhookPort),
                "ZONEWARDEN_METRICS_PORT",
                String.valueOf(metricsPort)));
        // Its working directory is the state folder.
        variables.put(
                "JAVA_OPTS",
                "-Djava.io.tmpdir=. -XX:-UsePerfData -XX:TieredStopAtLevel=1 -Xmx256m "
                        + System.getenv().getOrDefault("JAVA_OPTS", ""));
        programs.serve("zonewarden", variables, "serve");
    }

    /** The webhooks fail open, so only a placed dry run shows that the API server reaches and trusts them. */
    private boolean placesMachines(String cluster) throws IOException, InterruptedException {
        Path probe = Files.writeString(state.resolve("probe.yaml"), """
                apiVersion: cluster.x-k8s.io/v1beta2
                kind: Machine
                metadata: {name: probe, annotations: {zonewarden.io/mode: Assign}}
                spec: {clusterName: %s}
                """.formatted(cluster));
        return !programs.kubectl(
                        "create", "--dry-run=server", "-f", probe.toString(), "-o=jsonpath={.spec.failureDomain}")
                .isEmpty();
    }

    private void announce(int metricsPort) {
        System.out.printf(
                """

                The playground is ready. Paste this into another terminal, and follow docs/tutorial.md:

                  export KUBECONFIG=%s KUBECACHEDIR=%s PATH=%s:"$PATH"

                Metrics: http://127.0.0.1:%s/metrics
                Log:     %s
                Ctrl-C stops it and removes its files.
                """, quoted("kubeconfig"), quoted("cache"), quoted("bin"), metricsPort, programs.log("zonewarden"));
    }

    private String quoted(String file) {
        return "'" + state.resolve(file).toString().replace("'", "'\\''") + "'";
    }
}
