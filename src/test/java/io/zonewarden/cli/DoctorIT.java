package io.zonewarden.cli;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.ApiVersion;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Resource;
import io.zonewarden.placement.Machines;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.LoopbackCertificate;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * A real API server and service. No kubelet runs, so the tests write the Deployment's status. Each test mends what it
 * broke.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DoctorIT {
    private static final Capi CAPI = Capi.LATEST;
    private static final String MUTATING = "mutatingwebhookconfiguration/zonewarden";
    private static final String IN_OURS = " -n " + Installation.NAMESPACE;
    private static final Key DEPLOYMENT = new Key(Installation.NAMESPACE, "zonewarden");
    private static final Resource DEPLOYMENTS = new Resource("apps", "v1", "deployments");

    @AutoClose
    private static ControlPlane plane;

    private static Installation installation;
    private static Service service;
    private static Machines machines;

    @BeforeAll
    static void start() throws IOException {
        plane = new ControlPlane();
        machines = new Machines(plane.api(), CAPI);
    }

    @Test
    @Order(1)
    void anEmptyClusterHasNoInstall() {
        assertThat(faults()).containsOnlyKeys("replicas", "mutating-registration", "validating-registration");
    }

    @Test
    @Order(2)
    void theServiceReportsItsRegistrationsUntilTheyAreApplied() throws IOException {
        installation = new Installation(plane);
        service = installation
                .launch(Map.of("ZONEWARDEN_CERT_DIR", "", "ZONEWARDEN_CERT_HOSTS", "127.0.0.1"))
                .awaitReady();
        eventually(() -> assertThat(broken("reason=missing")).isEqualTo(2));

        installation.register(service.url(), "");

        eventually(() -> assertThat(broken()).isZero());
    }

    @Test
    @Order(3)
    void replicasThatAreNotReadyAreAFault() {
        assertThat(faults().get("replicas")).contains("0 of 2 Ready", "describe pods");

        plane.api()
                .mergePatch(
                        DEPLOYMENTS.at(DEPLOYMENT, "status"),
                        yaml("status: {replicas: 2, updatedReplicas: 2, readyReplicas: 2}"));
    }

    @Test
    @Order(4)
    void aSoundInstallPassesWithoutClusterApiAndWithoutAClusterAndStoresNothing() {
        eventually(() -> assertThat(statuses())
                .containsEntry("mutating-dry-run", "skipped")
                .containsEntry("validating-dry-run", "ok")
                .doesNotContainValue("fault"));
        plane.installClusterApi(ApiVersion.V1BETA2);

        eventually(() -> {
            Subprocess.Result packaged =
                    Service.run(Map.of("KUBECONFIG", plane.kubeconfig().toString()), "", "doctor");
            assertThat(packaged.orThrow())
                    .containsPattern("ok +leader ")
                    .containsPattern("ok +certificate .* expires in 89 days")
                    .containsPattern("ok +mutating-registration .* trusts the serving certificate")
                    .containsPattern("ok +mutating-dry-run .* came back through place.machines.zonewarden.io")
                    .doesNotContain("BEGIN", "LS0t", plane.adminToken())
                    .endsWith("No fault found.\n");
        });
        assertThat(kubectl("get machines,placementpolicies -A")).isEmpty();
    }

    @Test
    @Order(5)
    void aWrongBundleUnderCertManagerIsNamedByTheCommandAndTheService() {
        kubectl("annotate " + MUTATING + " cert-manager.io/inject-ca-from=zonewarden-system/zonewarden");
        eventually(() -> {
            setOnMachineWebhook(
                    "clientConfig/caBundle",
                    '"' + LoopbackCertificate.generate().base64() + '"');
            assertThat(faults()).containsOnlyKeys("mutating-registration", "mutating-dry-run");
        });

        assertThat(faults().get("mutating-registration")).contains("no CA in its caBundle signed", "cainjector");
        eventually(() ->
                assertThat(broken("registration=mutating", "reason=untrusted")).isEqualTo(1));
        assertThat(broken("registration=validating")).isZero();

        setOnMachineWebhook("failurePolicy", "\"Fail\"");
        eventually(() -> assertThat(faults().get("mutating-dry-run")).contains("x509"));

        setOnMachineWebhook("failurePolicy", "\"Ignore\"");
        kubectl("annotate " + MUTATING + " cert-manager.io/inject-ca-from-");
        eventually(() -> assertThat(faults()).isEmpty());
        eventually(() -> assertThat(broken()).isZero());
    }

    @Test
    @Order(6)
    void aProviderInAnotherGroupNeedsItsPermissions() {
        plane.apply(List.of(
                SmallCrds.crd("infra.example.com", "v1beta2", "ExampleCluster"),
                SmallCrds.crd("infra.example.com", "v1beta2", "ExampleMachine")));
        plane.awaitCrds();
        Key key = new Key("default", "example");
        ObjectNode cluster = CAPI.cluster(key);
        cluster.withObject("/spec")
                .set("infrastructureRef", yaml("{apiGroup: infra.example.com, kind: ExampleCluster, name: c}"));
        Capi.create(plane.api(), cluster);
        ObjectNode machine = CAPI.machine(key, "example");
        machine.withObject("/spec")
                .set("infrastructureRef", yaml("{apiGroup: infra.example.com, kind: ExampleMachine, name: m}"));
        machines.create(machine);

        eventually(
                () -> assertThat(faults())
                        .containsOnlyKeys("permissions")
                        .extractingByKey("permissions")
                        .asString()
                        .contains(
                                "may not get, list, watch exampleclusters.infra.example.com; get examplemachines.infra.example.com"));

        kubectl("create clusterrole example --verb=get,list,watch --resource=*.infra.example.com");
        kubectl(
                "create clusterrolebinding example --clusterrole=example --serviceaccount=zonewarden-system:zonewarden");
        eventually(() -> assertThat(faults()).isEmpty());
    }

    @Test
    @Order(7)
    void aClusterThatTheSelectorLeavesOutIsNamedWithItsUnplacedMachineUnlessThatIsMeant() {
        Key key = new Key("kube-system", "hidden");
        Capi.create(plane.api(), CAPI.cluster(key, "a", "b"));
        machines.create(CAPI.worker(key, "missed", "md"));
        ObjectNode pinned = CAPI.worker(key, "pinned", "md");
        pinned.withObject("/spec")
                .set("infrastructureRef", yaml("{apiGroup: infra.example.com, kind: ExampleMachine, name: m}"));
        Capi.create(plane.api(), yaml("""
                {apiVersion: infra.example.com/v1beta2, kind: ExampleMachine,
                 metadata: {namespace: kube-system, name: m}, spec: {subnet: one}}"""));
        machines.create(pinned);
        ObjectNode restored = CAPI.worker(key, "restored", "md");
        restored.withObject("/spec").put("providerID", "example://1");
        machines.create(restored);

        Map<String, String> faults = faults();

        assertThat(faults).containsOnlyKeys("namespaces", "machines");
        assertThat(faults.get("namespaces")).contains("Clusters in kube-system get no placement");
        assertThat(faults.get("machines")).contains("1 Machine admitted without a domain", "kube-system/missed");
        assertThat(faults("--since", "0s")).containsOnlyKeys("namespaces");

        kubectl("set env deployment/zonewarden ZONEWARDEN_PLACEMENT_MODE=Audit" + IN_OURS);
        assertThat(faults()).containsOnlyKeys("namespaces");
        kubectl("set env deployment/zonewarden ZONEWARDEN_PLACEMENT_MODE=Assign" + IN_OURS);

        Capi.create(plane.api(), yaml("""
                {apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy,
                 metadata: {namespace: kube-system, name: hidden}, spec: {mode: "Off"}}"""));
        assertThat(faults()).isEmpty();
    }

    @Test
    @Order(8)
    void aUserWhoMayNotLookIsToldSoAndGetsNoPass() {
        kubectl("create serviceaccount viewer");
        kubectl("create clusterrole viewer --verb=get,list --resource=*.apps,*.admissionregistration.k8s.io,"
                + "*.cluster.x-k8s.io,*.zonewarden.io,namespaces");
        kubectl("create clusterrolebinding viewer --clusterrole=viewer --serviceaccount=default:viewer");
        String viewer = plane.kubeconfig(
                        plane.url(), kubectl("create token viewer").strip(), "default")
                .toString();

        eventually(() -> {
            Subprocess.Result result = InProcess.run("doctor", "--kubeconfig", viewer);
            assertThat(result.exitCode()).isEqualTo(2);
            assertThat(result.out())
                    .containsPattern("ok +replicas")
                    .containsPattern("UNKNOWN +mutating-registration +not checked, as your permissions.*secrets")
                    .containsPattern("UNKNOWN +permissions .*subjectaccessreviews")
                    .containsPattern("UNKNOWN +mutating-dry-run .*cannot create resource \"machines\"")
                    .endsWith("No fault found; 7 checks could not be made.\n");
        });
        assertThat(InProcess.run("status", "--kubeconfig", viewer).err())
                .contains("cannot tell whether the service has a leader, as you may not read its Lease");
    }

    @Test
    @Order(9)
    void anInstallIsFoundUnderAnyNameAndNamespace() {
        kubectl("create namespace elsewhere");
        ObjectNode other =
                plane.api().get(DEPLOYMENTS.at(DEPLOYMENT)).orElseThrow().deepCopy();
        other.set("metadata", yaml("{namespace: elsewhere, name: a-warden}"));
        plane.api().create(DEPLOYMENTS, other);

        assertThat(run("doctor").out()).contains("several installs: elsewhere/a-warden, zonewarden-system/zonewarden");
        assertThat(faults("-n", Installation.NAMESPACE)).isEmpty();
        assertThat(faults("-n", "elsewhere")).containsOnlyKeys("replicas", "leader", "certificate", "permissions");

        String key = plane.certificate().key();
        plane.kubectl(
                "create",
                "secret",
                "generic",
                "zonewarden-certificates",
                "-n",
                "elsewhere",
                "--from-literal=tls.crt=" + key);
        assertThat(run("doctor", "-n", "elsewhere").out())
                .containsPattern("FAULT +certificate +tls.crt of Secret elsewhere/zonewarden-certificates has no line")
                .doesNotContain(key.lines().skip(1).findFirst().orElseThrow());

        kubectl("delete deployment a-warden -n elsewhere");
    }

    @Test
    @Order(11)
    void aWebhookThatCallsTheOldNamespaceOrIsMissingIsNamed() {
        setOnMachineWebhook(
                "clientConfig",
                "{\"service\":{\"namespace\":\"old\",\"name\":\"zonewarden\",\"path\":\"/mutate/machines\"}}");

        assertThat(faults().get("service")).contains("Service old/zonewarden, which does not exist");

        plane.kubectl(
                "patch",
                "validatingwebhookconfiguration/zonewarden",
                "-p",
                "webhooks: [{name: policies.zonewarden.io, $patch: delete}]");
        assertThat(statuses()).containsEntry("validating-dry-run", "warning");

        kubectl("delete " + MUTATING);
        assertThat(faults().get("mutating-registration")).contains("no MutatingWebhookConfiguration has our webhooks");
    }

    @Test
    @Order(10)
    void withoutALeaderEveryCommandSaysSo() {
        Key prod = machines.cluster("prod", "a", "b");
        eventually(() -> assertThat(run("status", "prod").out()).doesNotContain("not reported"));
        assertThat(run("cordon", "prod", "a", "-o", "json"))
                .returns("", Subprocess.Result::err)
                .returns(true, result -> Json.parse(result.out()).path("leader").booleanValue());

        service.close();
        kubectl("delete lease zonewarden-leader" + IN_OURS);

        assertThat(faults()).containsOnlyKeys("leader", "mutating-dry-run", "validating-dry-run");
        assertThat(run("status", prod.name()).orThrow())
                .contains("SufficientNodes: stale, as the service has no leader");
        for (String command : List.of("status prod", "uncordon prod a", "cordon prod a", "drain prod a --no-wait")) {
            Subprocess.Result result = run((command + " -o json").split(" "));

            assertThat(Json.parse(result.orThrow()).path("leader")).as(command).hasToString("false");
            assertThat(result.err()).as(command).contains("the service has no leader", "run zonewarden doctor");
        }
    }

    private static void setOnMachineWebhook(String field, String json) {
        int index = List.of(kubectl("get " + MUTATING + " -o jsonpath={.webhooks[*].name}")
                        .split(" "))
                .indexOf("place.machines.zonewarden.io");
        String patch = "[{\"op\":\"add\",\"path\":\"/webhooks/%d/%s\",\"value\":%s}]".formatted(index, field, json);
        plane.kubectl("patch", MUTATING, "--type=json", "-p", patch);
    }

    private static double broken(String... labels) {
        return service.metric("zonewarden_registration_broken", labels);
    }

    /** The detail and remedy of each fault. Every check must have been made, and the exit code must agree. */
    private static Map<String, String> faults(String... options) {
        Subprocess.Result result = run(Stream.concat(Stream.of("doctor", "-o", "json"), Stream.of(options))
                .toArray(String[]::new));
        JsonNode report = Json.parse(result.out());
        Map<String, String> faults = new HashMap<>();
        for (JsonNode check : report.path("checks")) {
            assertThat(Json.text(check, "status")).as("%s", check).isNotEqualTo("unknown");
            if (Json.text(check, "status").equals("fault")) {
                assertThat(Json.text(check, "remedy")).isNotEmpty();
                faults.put(Json.text(check, "name"), Json.text(check, "detail") + " " + Json.text(check, "remedy"));
            }
        }
        assertThat(result.exitCode()).as(result.err()).isEqualTo(faults.isEmpty() ? 0 : 1);
        assertThat(report.path("healthy").booleanValue()).isEqualTo(faults.isEmpty());
        return faults;
    }

    private static Map<String, String> statuses() {
        return Json.parse(run("doctor", "-o", "json").out())
                .path("checks")
                .valueStream()
                .collect(Collectors.toMap(check -> Json.text(check, "name"), check -> Json.text(check, "status")));
    }

    private static Subprocess.Result run(String... arguments) {
        return InProcess.run(Stream.concat(
                        Stream.of(arguments),
                        Stream.of("--kubeconfig", plane.kubeconfig().toString()))
                .toArray(String[]::new));
    }

    private static String kubectl(String arguments) {
        return plane.kubectl(arguments.split(" "));
    }
}
