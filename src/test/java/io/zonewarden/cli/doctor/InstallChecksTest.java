package io.zonewarden.cli.doctor;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.doctor.Diagnosis.Status;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.LoopbackCertificate;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The faults of a Deployment, its Service and its certificate that take a kubelet, a network or months to cause. */
class InstallChecksTest {
    private static final LoopbackCertificate PAIR = LoopbackCertificate.generate();
    private static final List<X509Certificate> SERVED = new Pem("tls.crt", PAIR.certificate()).certificates();
    private static final Instant END = SERVED.get(0).getNotAfter().toInstant();
    private static final Key SECRET = new Key("ours", "tls");

    private final ObjectNode deployment = yaml("""
            metadata: {namespace: ours, name: a-warden}
            spec:
              replicas: 2
              selector: {matchLabels: {app: warden}}
              template:
                metadata: {labels: {app: warden, team: a}}
                spec:
                  containers:
                    - {name: sidecar}
                    - name: zonewarden
                      args: [serve]
                      ports: [{name: webhook, containerPort: 9443}]
                      volumeMounts: [{name: tls, mountPath: /tls}]
                  volumes: [{name: tls, secret: {secretName: tls}}]
            status: {replicas: 2, updatedReplicas: 2, readyReplicas: 2}
            """);
    private final ObjectNode service = yaml("""
            metadata: {namespace: ours, name: a-warden}
            spec: {selector: {app: warden}, ports: [{port: 443, targetPort: webhook}]}
            """);
    private final ServiceDeployment install = new ServiceDeployment(deployment);

    @Test
    void missingReplicasComeWithWhatKeepsThemAway() {
        assertThat(ReplicasCheck.judge(install, List::of).status()).isEqualTo(Status.OK);
        deployment.set(
                "status",
                yaml("{readyReplicas: 1, conditions: [{type: ReplicaFailure, status: 'True', message: no quota}]}"));
        JsonNode pod = yaml("""
                metadata: {name: p}
                status:
                  conditions: [{type: PodScheduled, status: "False", message: no node}]
                  containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]
                """);

        assertFault(
                ReplicasCheck.judge(install, () -> List.of(pod)),
                "1 of 2 Ready in Deployment ours/a-warden: no quota, no node, p is in ImagePullBackOff",
                "kubectl -n ours describe pods -l 'app=warden'");

        deployment.withObject("/status").put("readyReplicas", 2);
        assertThat(ReplicasCheck.judge(install, List::of).status()).isEqualTo(Status.WARNING);

        deployment.withObject("/spec").put("replicas", 0);
        assertFault(ReplicasCheck.judge(install, List::of), "scaled to 0", "scale deployment a-warden --replicas=2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"replicas: 3, updatedReplicas: 2", "replicas: 2, updatedReplicas: 1"})
    void aFailedUpgradeShowsWhileTheOldPodsAreStillReady(String counts) {
        deployment.set("status", yaml("{readyReplicas: 2, %s}", counts));
        JsonNode pod = yaml(
                "{metadata: {name: new}, status: {containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]}}");

        Diagnosis finding = ReplicasCheck.judge(install, () -> List.of(pod));

        assertThat(finding.status()).isEqualTo(Status.WARNING);
        assertThat(finding.detail()).endsWith("its rollout has not finished: new is in ErrImagePull");
    }

    @Test
    void theServiceMustLeadToThePortInUse() {
        assertThat(ServiceCheck.judge(service, 443, install).status()).isEqualTo(Status.OK);
        assertFault(ServiceCheck.judge(service, 8443, install), "has no port 8443", "add that port");

        set("ZONEWARDEN_WEBHOOK_PORT", "10250");
        assertFault(
                ServiceCheck.judge(service, 443, install), "port 9443 of the pods, but they listen on 10250", "agree");

        service.withObject("/spec/ports/0").put("targetPort", 10_250);
        assertThat(ServiceCheck.judge(service, 443, install).status()).isEqualTo(Status.OK);

        service.withObject("/spec/selector").put("app", "other");
        assertFault(ServiceCheck.judge(service, 443, install), "does not select the pods", "app=warden");
    }

    @ParameterizedTest
    @CsvSource({
        "15, OK, expires in 15 days",
        "13, WARNING, expires in 13 days",
        "1, FAULT, expires at",
        "-1, FAULT, expired at"
    })
    void expiryHasTheLimitsOfTheAlerts(int daysLeft, Status status, String detail) {
        Diagnosis finding =
                CertificateCheck.judge(SECRET, SERVED, List.of(), "renew", END.minus(Duration.ofDays(daysLeft)));

        assertThat(finding.status()).isEqualTo(status);
        assertThat(finding.detail()).contains(detail);
    }

    @Test
    void theSecretIsTheOneThatThePodsMount() {
        assertThat(install.certificateSecret()).contains(new Key("ours", "zonewarden-certificates"));

        set("ZONEWARDEN_CERT_DIR", "/tls/");
        assertThat(install.certificateSecret()).contains(SECRET);

        deployment.withObject("/spec/template/spec/volumes/0").remove("secret");
        assertThat(install.certificateSecret()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "host-network, zonewarden-certificates",
        "port-10250, zonewarden-certificates",
        "cert-manager, zonewarden-tls",
        "own-certificate, zonewarden-tls"
    })
    void theShippedManifestsAreUnderstood(String component, String secret, @TempDir Path scratch) throws IOException {
        Map<String, List<JsonNode>> byKind = Installation.render(scratch, component).stream()
                .collect(Collectors.groupingBy(object -> Json.text(object, "kind")));
        ServiceDeployment shipped =
                new ServiceDeployment(byKind.get("Deployment").get(0));
        Registration registration = new Registration(
                Phase.MUTATING, byKind.get(Phase.MUTATING.kind()).get(0));

        assertThat(shipped.isOurs()).isTrue();
        assertThat(shipped.certificateSecret()).contains(new Key(Installation.NAMESPACE, secret));
        assertThat(registration.services())
                .singleElement()
                .extracting(called -> ServiceCheck.judge(byKind.get("Service").get(0), called.port(), shipped)
                        .status())
                .isEqualTo(Status.OK);
    }

    @Test
    void theRemedyForABundleNamesWhoeverKeepsIt() {
        ObjectNode object =
                yaml("{metadata: {name: a-warden}, webhooks: [{clientConfig: {url: 'https://other.example'}}]}");
        Registration registration = new Registration(Phase.MUTATING, object);
        Supplier<Diagnosis> check = () -> RegistrationCheck.judge(registration, Optional.of(install), SERVED, END);

        assertFault(
                check.get(),
                "its caBundle is not set",
                "a running replica sets it. Check that ZONEWARDEN_NAME is a-warden");
        set("ZONEWARDEN_CERT_DIR", "/tls");
        assertFault(check.get(), "not set", "set it to the certificate's CA");
        set("ZONEWARDEN_CA_FILE", "/tls/ca.crt");
        assertFault(check.get(), "not set", "the leader sets it from ca.crt");
        object.withObject("/metadata/annotations").put("cert-manager.io/inject-ca-from", "old/warden");
        assertFault(check.get(), "not set", "Certificate old/warden");

        object.withObject("/webhooks/0/clientConfig").put("caBundle", PAIR.base64());
        assertFault(check.get(), "it calls other.example", "issued for that name");
    }

    @Test
    void aVariableFromAnotherObjectIsNotTakenForTheDefault() {
        assertThat(install.hides("ZONEWARDEN_PLACEMENT_MODE")).isFalse();

        ((ObjectNode) install.container()).withArrayProperty("envFrom").addObject();
        assertThat(install.hides("ZONEWARDEN_PLACEMENT_MODE")).isTrue();
        assertThat(install.issuesItsOwnCertificate()).isFalse();
        assertThat(install.certificateSecret()).isEmpty();

        set("ZONEWARDEN_PLACEMENT_MODE", "Audit");
        assertThat(install.hides("ZONEWARDEN_PLACEMENT_MODE")).isFalse();
    }

    private void set(String variable, String value) {
        ((ObjectNode) install.container())
                .withArrayProperty("env")
                .addObject()
                .put("name", variable)
                .put("value", value);
    }

    private static void assertFault(Diagnosis finding, String detail, String remedy) {
        assertThat(finding.status()).isEqualTo(Status.FAULT);
        assertThat(finding.detail()).contains(detail);
        assertThat(finding.remedy()).contains(remedy);
    }
}
