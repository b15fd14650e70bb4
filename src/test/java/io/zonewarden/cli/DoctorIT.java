package io.zonewarden.cli;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.LoopbackCertificate;
import io.zonewarden.testing.SmallCrds;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Faults in an install that runs. Each test mends what it broke. */
class DoctorIT extends DoctorFixture {
    @BeforeAll
    void install() throws IOException {
        plane.installClusterApi(ApiVersion.V1BETA2);
        installation = new Installation(plane);
        service = installation.launch(SELF_ISSUED).awaitReady();
        installation.register(service.url(), "");
        markReplicasReady();
        machines.cluster("prod", "a", "b");
    }

    @BeforeEach
    void awaitSoundInstall() {
        eventually(() -> assertThat(faults()).isEmpty());
    }

    @Test
    void aManagerOfClusterApiWithOneReplicaIsAWarning() {
        kubectl("create deployment capi --image=capi");
        kubectl("label deployment capi cluster.x-k8s.io/provider=cluster-api");
        assertThat(run("doctor").orThrow())
                .containsPattern("(?i)warning +cluster-api +.*no second replica: default/capi");

        kubectl("scale deployment capi --replicas=2");
        assertThat(statuses()).containsEntry("cluster-api", "ok");
    }

    @Test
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
    void aClusterThatTheSelectorLeavesOutIsNamedWithItsUnplacedMachineUnlessThatIsMeant() {
        plane.store(List.of(SmallCrds.crd(SmallCrds.INFRASTRUCTURE, "v1beta2", "OtherMachine")));
        plane.awaitCrds();
        Key key = new Key("kube-system", "hidden");
        Capi.create(plane.api(), CAPI.cluster(key, "a", "b"));
        machines.create(CAPI.worker(key, "missed", "md"));
        ObjectNode pinned = CAPI.worker(key, "pinned", "md");
        pinned.withObject("/spec").set("infrastructureRef", CAPI.infrastructureRef("OtherMachine", "m"));
        Capi.create(plane.api(), yaml("""
                {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: OtherMachine,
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
        kubectl("set env deployment/zonewarden ZONEWARDEN_PLACEMENT_MODE=NewPools" + IN_OURS);

        Capi.create(plane.api(), yaml("""
                {apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy,
                 metadata: {namespace: kube-system, name: hidden}, spec: {mode: "Off"}}"""));
        assertThat(faults()).isEmpty();
    }

    @Test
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
    void anInstallIsFoundUnderAnyNameAndNamespace() {
        kubectl("create namespace elsewhere");
        ObjectNode other = plane.api()
                .get(Resource.DEPLOYMENTS.at(DEPLOYMENT))
                .orElseThrow()
                .deepCopy();
        other.set("metadata", yaml("{namespace: elsewhere, name: a-warden}"));
        plane.api().create(Resource.DEPLOYMENTS, other);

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
}
