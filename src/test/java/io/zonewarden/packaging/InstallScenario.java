package io.zonewarden.packaging;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Installation.NAMESPACE;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.LoopbackCertificate;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Uninstall;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

/** The install in real pods, from the first rollout to the uninstall. Each test has a cluster of its own. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class InstallScenario {
    private static final Image CURRENT = new Image("current", Path.of("").toAbsolutePath());
    private static final Key PROD = new Key("default", "prod");

    private Image released;
    private NodeRig rig;
    private MachineLoad load;

    @BeforeEach
    void start() throws IOException {
        NodeRig.script("node");
        released = new Image("released", Kustomize.released().getParent());
        rig = NodeRig.start(released.archive(), CURRENT.archive());
        rig.kubectl("create", "-f", Prerequisites.outsideData("capi/v1beta2").toString());
        rig.awaitCrds();
        load = new MachineLoad(rig, PROD);
    }

    @AfterEach
    void stop() throws Exception {
        if (rig != null) {
            rig.close();
        }
    }

    @Test
    void kustomizeUpgradesUnderLoadAndLeavesNoTrace() throws IOException {
        Path next = overlay(CURRENT, "", "zonal-pools");
        rig.kubectl("apply", "-k", overlay(released, "", "zonal-pools").toString());

        upgradeUnderLoad(() -> rig.kubectl("apply", "-k", next.toString()));
        Uninstall.run(rig);

        expectNoTrace();
    }

    @Test
    void helmUpgradesUnderLoadAndLeavesNoTrace() throws IOException {
        helmInstall(released, "components.zonal-pools=true");

        upgradeUnderLoad(() -> helm("upgrade", Helm.CHART, "--reuse-values", "--set=image.tag=" + CURRENT.tag()));
        helm("uninstall", "--wait", "--cascade=foreground");
        // The manual's other commands follow. Its first two find nothing left to do.
        Uninstall.run(rig);

        expectNoTrace();
    }

    @Test
    void kustomizeInstallsUnderAnotherNameNamespaceAndPort() throws IOException {
        rig.kubectl(
                "apply",
                "-k",
                overlay(CURRENT, "namePrefix: a-\nnamespace: other", "port-10250")
                        .toString());
        awaitRollout("other", "a-zonewarden");

        expectNoFault();
        createCluster(PROD);
        load.addPool();

        String started = rig.kubectl(
                "exec",
                "-n",
                "other",
                "deployment/a-zonewarden",
                "--",
                "java",
                "-XX:+UseSerialGC",
                "-Xmx64m",
                "-XX:AOTCache=/opt/zonewarden/zonewarden.aot",
                "-Xlog:aot",
                "-jar",
                "/opt/zonewarden/quarkus-run.jar",
                "--version");
        assertThat(started)
                .as("the AOT cache's regions")
                .contains("(ReadOnly)", "Using AOT-linked classes: true")
                .doesNotContain("(Code)");
    }

    @Test
    void helmInstallsOnTheHostsNetworkUnderAnyUser() {
        helmInstall(
                CURRENT,
                "nameOverride=warden,hostNetwork=true,replicas=1,webhookPort=9500,metricsPort=9501,"
                        + "podSecurityContext.runAsUser=1000850000,podSecurityContext.runAsGroup=0,priorityClassName=none");
        awaitRollout(NAMESPACE, "warden");

        expectNoFault();
        createCluster(PROD);
        load.addPool();
    }

    @Test
    void doctorNamesEachFault() throws IOException {
        String install = overlay(CURRENT, "").toString();
        Runnable reapply = () -> rig.kubectl("apply", "-k", install);
        reapply.run();
        awaitRollout(NAMESPACE, "zonewarden");
        createCluster(PROD);
        expectNoFault();

        String mutating = "mutatingwebhookconfiguration/zonewarden";
        rig.kubectl("annotate", mutating, "cert-manager.io/inject-ca-from=a/b");
        rig.kubectl(
                "patch",
                mutating,
                "-p",
                yaml(
                                "webhooks: [{name: place.machines.zonewarden.io, clientConfig: {caBundle: %s}}]",
                                LoopbackCertificate.generate().base64())
                        .toString());
        expectFaults("mutating-registration", "mutating-dry-run");
        rig.kubectl("annotate", mutating, "cert-manager.io/inject-ca-from-");

        rig.kubectl("delete", "validatingwebhookconfiguration/zonewarden");
        expectFaults("validating-registration");
        reapply.run();

        rig.kubectl(
                "patch",
                "-n",
                NAMESPACE,
                "service/zonewarden",
                "-p",
                yaml("spec: {ports: [{port: 443, targetPort: 9444}]}").toString());
        // Dry runs may still pass, over connections that the API server has open.
        eventually(() -> assertThat(faults(doctor())).contains("service"));
        reapply.run();

        createCluster(new Key(NAMESPACE, "hidden"));
        expectFaults("namespaces");
        rig.kubectl("delete", "-n", NAMESPACE, "cluster/hidden");

        rig.kubectl("delete", "clusterrolebinding/zonewarden");
        eventually(() -> assertThat(faults(doctor())).contains("permissions"));
        reapply.run();
        expectNoFault();

        rig.kubectl("scale", "-n", NAMESPACE, "deployment/zonewarden", "--replicas=0");
        eventually(() -> assertThat(images(NAMESPACE)).isEmpty());
        rig.apply(Capi.LATEST.worker(PROD, "missed", "pool").toString());
        expectFaults("replicas", "leader", "mutating-dry-run", "validating-dry-run", "machines");
    }

    private void upgradeUnderLoad(Runnable upgrade) {
        awaitRollout(NAMESPACE, "zonewarden");
        createCluster(PROD);
        eventually(() -> rig.kubectl("apply", "-f", "k8s/examples/workers-per-zone.yaml"));
        eventually(() -> assertThat(
                        rig.kubectl("get", "machinedeployments", "-o=name").lines())
                .hasSize(3));
        assertThat(images(NAMESPACE)).containsExactly(released.name(), released.name());

        int machines = load.during(() -> {
            upgrade.run();
            awaitRollout(NAMESPACE, "zonewarden");
            eventually(() -> assertThat(images(NAMESPACE)).containsExactly(CURRENT.name(), CURRENT.name()));
        });

        System.out.println(machines + " Machines were placed evenly during the upgrade");
        assertThat(rig.directory().resolve("kube-apiserver.log"))
                .content()
                .doesNotContain("failing open place.machines");
        expectNoFault();
        assertThat(rig.kubectl("get", "cluster/prod", "-o=yaml")).contains("SufficientNodes");
    }

    private void expectNoTrace() {
        assertThat(Uninstall.traces(rig, namespace -> true)).isEmpty();
        assertThat(rig.kubectl("get", "machinedeployments", "-o=name").lines()).hasSize(3);
        assertThat(rig.kubectl("get", "machines", "-o=jsonpath={range .items[*]}{.spec.failureDomain}{'\\n'}{end}")
                        .lines()
                        .distinct())
                .containsExactlyInAnyOrder("a", "b", "c");
        rig.kubectl("delete", "clusters", "--all", "-A", "--timeout=60s");
    }

    private void expectNoFault() {
        eventually(() -> {
            Subprocess.Result result = doctor();
            assertThat(result.exitCode()).as(result.out() + result.err()).isZero();
        });
    }

    private void expectFaults(String... checks) {
        eventually(() -> {
            Subprocess.Result result = doctor();
            assertThat(faults(result)).as(result.out()).containsExactlyInAnyOrder(checks);
            assertThat(result.exitCode()).isEqualTo(1);
        });
    }

    private Subprocess.Result doctor() {
        return rig.run(Service.command("doctor", "-o", "json"), "");
    }

    private static List<String> faults(Subprocess.Result doctor) {
        List<JsonNode> faults = Json.parse(doctor.out())
                .path("checks")
                .valueStream()
                .filter(check -> Json.text(check, "status").equals("fault"))
                .toList();
        assertThat(faults)
                .allSatisfy(fault -> assertThat(Json.text(fault, "remedy")).isNotBlank());
        return faults.stream().map(fault -> Json.text(fault, "name")).toList();
    }

    private void createCluster(Key key) {
        String cluster = Capi.LATEST.cluster(key, "a", "b", "c").toString();
        rig.apply(cluster);
        rig.kubectl(
                "patch",
                "-n",
                key.namespace(),
                "cluster/" + key.name(),
                "--subresource=status",
                "--type=merge",
                "-p",
                cluster);
    }

    private void awaitRollout(String namespace, String name) {
        rig.kubectl("rollout", "status", "-n", namespace, "deployment/" + name, "--timeout=170s");
    }

    /** Of every pod, even one that is ending. */
    private List<String> images(String namespace) {
        return rig.kubectl(
                        "get",
                        "pods",
                        "-n",
                        namespace,
                        "-o=jsonpath={range .items[*]}{.spec.containers[0].image}{'\\n'}{end}")
                .lines()
                .toList();
    }

    private Path overlay(Image image, String fields, String... components) throws IOException {
        String images =
                "images: [{name: zonewarden, newName: %s, newTag: %s}]\n".formatted(Image.REPOSITORY, image.tag());
        return Kustomize.overlay(rig.directory(), image.checkout().resolve("k8s"), images + fields, components);
    }

    private void helmInstall(Image image, String values) {
        helm(
                "install",
                image.checkout().resolve(Helm.CHART).toString(),
                "--create-namespace",
                "--set=image.repository=" + Image.REPOSITORY + ",image.tag=" + image.tag() + "," + values);
    }

    private void helm(String verb, String... arguments) {
        Stream<String> start = Stream.of(Prerequisites.program("helm"), verb, "zonewarden", "-n", NAMESPACE);
        rig.run(Stream.concat(start, Stream.of(arguments)).toList(), "").orThrow();
    }
}
