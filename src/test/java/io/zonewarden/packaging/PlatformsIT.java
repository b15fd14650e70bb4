package io.zonewarden.packaging;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Installation.NAMESPACE;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import io.zonewarden.testing.Subprocess;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Installs on an API server that acts as those of GKE and AKS do. Each test has names of its own. */
class PlatformsIT {
    private static final String GKE_ADMISSION = """
            apiVersion: apiserver.config.k8s.io/v1
            kind: AdmissionConfiguration
            plugins:
              - name: ResourceQuota
                configuration:
                  apiVersion: apiserver.config.k8s.io/v1
                  kind: ResourceQuotaConfiguration
                  limitedResources:
                    - resource: pods
                      matchScopes:
                        - scopeName: PriorityClass
                          operator: In
                          values: [system-cluster-critical, system-node-critical]
            """;
    private static final Resource PODS = new Resource("", "v1", "pods");
    private static final List<String> REGISTRATIONS =
            List.of("mutatingwebhookconfiguration", "validatingwebhookconfiguration");

    @TempDir
    static Path scratch;

    private static ControlPlane plane;

    @BeforeAll
    static void start() throws IOException {
        Path admission = Files.writeString(scratch.resolve("admission.yaml"), GKE_ADMISSION);
        plane = new ControlPlane("--admission-control-config-file=" + admission);
        plane.startControllerManager("resourcequota");
    }

    @AfterAll
    static void stop() throws Exception {
        if (plane != null) {
            plane.close();
        }
    }

    @Test
    void anUpgradeCuresAnInstallThatGkeAndAksRefused() {
        helm("install", Helm.CHART, "--create-namespace", "--set=mode=Audit,components.zonal-pools=true")
                .orThrow();
        // As the first release installed it.
        plane.kubectl("delete", "resourcequota", "--all", "-n", NAMESPACE);
        REGISTRATIONS.forEach(kind -> plane.kubectl("annotate", kind + "/zonewarden", "admissions.enforcer/disabled-"));
        eventually(() -> assertThatThrownBy(() -> admitPod(NAMESPACE, "zonewarden"))
                .hasMessageContaining("insufficient quota to match these scopes"));
        runAksEnforcer();
        assertThat(helm("upgrade", Helm.CHART, "--reuse-values").err()).contains("conflict", "admissionsenforcer");

        helm("upgrade", Helm.CHART, "--reuse-values", "--force-conflicts").orThrow();

        eventually(() -> admitPod(NAMESPACE, "zonewarden"));
        assertThat(get(NAMESPACE, "deployment/zonewarden").findValuesAsText("value"))
                .contains("Audit");
        runAksEnforcer();
        helm("upgrade", Helm.CHART, "--set=priorityClassName=none").orThrow();
        assertThat(plane.kubectl("get", "resourcequotas", "-n", NAMESPACE)).isEmpty();
        admitPod(NAMESPACE, "zonewarden");
    }

    @Test
    void aPodOnTheHostsNetworkIsAdmitted() throws IOException {
        install("{namespace: eks, namePrefix: eks-}", "host-network");

        eventually(() -> admitPod("eks", "eks-zonewarden"));
        assertThat(get("eks", "deployment/eks-zonewarden").findValuesAsText("hostNetwork"))
                .containsExactly("true");
    }

    @Test
    void underAnotherNameAndNamespaceTheServiceSetsItsCaBundle() throws Exception {
        plane.apply(SmallCrds.clusterApi(ApiVersion.V1BETA2));
        install("{namespace: other, namePrefix: a-}");
        plane.awaitCrds();
        Capi.create(plane.api(), Capi.LATEST.cluster(new Key("other", "prod"), "a"));
        String token =
                plane.kubectl("create", "token", "a-zonewarden", "-n", "other").strip();
        JsonNode annotations = get("other", "deployment/a-zonewarden").at("/spec/template/metadata/annotations");
        Map<String, String> variables = Map.of(
                "KUBECONFIG", plane.kubeconfig(plane.url(), token, "other").toString(),
                "ZONEWARDEN_NAME", Json.text(annotations, "zonewarden.io/name"));

        try (Service service = new Service(plane.directory(), variables).awaitReady()) {
            JsonNode secret = get("other", "secret/zonewarden-certificates").path("data");
            for (String kind : REGISTRATIONS) {
                eventually(() -> assertThat(get("", kind + "/a-zonewarden").findValues("clientConfig"))
                        .extracting(config -> Json.text(config, "caBundle"))
                        .containsOnly(Json.text(secret, "ca.crt")));
            }
            X509Certificate served = (X509Certificate) CertificateFactory.getInstance("X.509")
                    .generateCertificate(
                            new ByteArrayInputStream(Base64.getDecoder().decode(Json.text(secret, "tls.crt"))));
            assertThat(served.getSubjectAlternativeNames()).contains(List.of(2, "a-zonewarden.other.svc"));
            eventually(() -> assertThat(service.log()).contains("Cluster other/prod gets no placement"));
        }
    }

    /** Leaves out the CRDs, which Helm would refuse to take over in another test. */
    private static void install(String fields, String... components) throws IOException {
        plane.apply(Kustomize.render(Kustomize.overlay(scratch, Kustomize.K8S, fields, components)).stream()
                .filter(object -> !Json.text(object, "kind").equals("CustomResourceDefinition"))
                .toList());
    }

    private static void admitPod(String namespace, String deployment) {
        ObjectNode pod = yaml("{apiVersion: v1, kind: Pod, metadata: {name: pod, namespace: %s}}", namespace);
        pod.set("spec", get(namespace, "deployment/" + deployment).at("/spec/template/spec"));
        plane.api().requireCreatable(PODS, pod);
    }

    /** AKS keeps every webhook out of its own namespaces, unless the registration opts out. */
    private static void runAksEnforcer() {
        for (String kind : REGISTRATIONS) {
            JsonNode registration = get("", kind + "/zonewarden");
            if (!Json.text(registration.at("/metadata/annotations"), "admissions.enforcer/disabled")
                    .equals("true")) {
                registration
                        .findValues("matchExpressions")
                        .forEach(terms -> ((ArrayNode) terms)
                                .add(yaml("{key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}")));
                plane.kubectlWithInput(
                                registration.toString(), "replace", "--field-manager=admissionsenforcer", "-f", "-")
                        .orThrow();
            }
        }
    }

    private static JsonNode get(String namespace, String object) {
        return Json.parse(plane.kubectl("get", object, "--namespace=" + namespace, "-o=json"));
    }

    private static Subprocess.Result helm(String verb, String... arguments) {
        Stream<String> start = Stream.of(verb, "zw", "--namespace=" + NAMESPACE, "--kubeconfig=" + plane.kubeconfig());
        return Helm.run("", Stream.concat(start, Stream.of(arguments)).toArray(String[]::new));
    }
}
