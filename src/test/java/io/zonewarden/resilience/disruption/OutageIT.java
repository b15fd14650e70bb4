package io.zonewarden.resilience.disruption;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cli.InProcess;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Proxy;
import io.zonewarden.testing.Service;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An outage and its end on both versions of the real CRDs, under the shipped RBAC and with the admission plugin that
 * guards owner references. The test plays the MachineSet.
 */
@Tag("slow")
class OutageIT {
    @ParameterizedTest
    @EnumSource
    void holdsDetachesAndGivesBack(ApiVersion version) throws Exception {
        Capi capi = new Capi(version);
        try (ControlPlane plane = new ControlPlane("--enable-admission-plugins=OwnerReferencesPermissionEnforcement")) {
            plane.installClusterApi(version);
            Installation installation = new Installation(plane);
            Proxy proxy = plane.own(new Proxy(plane.certificate(), plane.url()));
            Service service = installation.serve(
                    Map.of("KUBECONFIG", installation.kubeconfigVia(proxy.url()).toString()));
            KubeApi api = plane.api();
            Machines machines = new Machines(api, capi);
            PoolObjects pool = new PoolObjects(capi, "prod", "{outage: {action: Replace, after: 1s}}", "abc");

            pool.machines.forEach(
                    machine -> machine.withObject("/metadata/labels").put(Names.TEMPLATE_HASH, "hash"));
            pool.create(api);
            Key original = pool.key.sibling("prod-b1");
            JsonNode before = machines.get(original).path("metadata");
            JsonNode member = Capi.create(api, Capi.in("b", capi.controlPlane(pool.key, "cp", "v1.34.0")));

            Stream.of(machines.get(original), member).forEach(machine -> setNode(api, version, machine, "Unknown"));

            eventually(() ->
                    assertThat(Machine.of(machines.get(original)).detached()).isTrue());
            assertThat(proxy.count("GET .*/namespaces/default/machines\\?.*"))
                    .as("lists, which would be too slow under a fleet")
                    .isZero();
            JsonNode detached = machines.get(original).path("metadata");
            assertThat(detached.path("ownerReferences").findValuesAsText("kind"))
                    .containsExactly("Cluster");
            assertThat(detached.path("labels").has(Names.TEMPLATE_HASH)).isFalse();
            eventually(() -> assertThat(service.metric("zonewarden_marked_machines", "state=detached"))
                    .isEqualTo(1));
            eventually(() -> assertThat(service.metric("zonewarden_domain_out", "domain=b"))
                    .isEqualTo(1));
            eventually(() ->
                    assertThat(InProcess.run(plane, "outages", "-A").exitCode()).isEqualTo(1));
            assertThat(plane.kubectl("get", "outages")).containsPattern("prod +b +Detected +Out +1");
            assertThat(machines.create(pool.worker("replacement"))).isIn("a", "c");

            assertThat(InProcess.run(plane, "status", "prod").orThrow())
                    .contains("b is out since", "Detached (Outage) in b: prod-b1");
            assertThat(Json.parse(InProcess.run(plane, "health", "prod", "-o", "json")
                                    .out())
                            .path("detached")
                            .findValuesAsText("name"))
                    .containsExactly("prod-b1");

            Stream.of(machines.get(original), member).forEach(machine -> setNode(api, version, machine, "True"));

            eventually(() -> assertThat(machines.get(original).at("/metadata/ownerReferences"))
                    .isEqualTo(before.path("ownerReferences")));
            assertThat(machines.get(original).at("/metadata/labels")).isEqualTo(before.path("labels"));
            assertThat(machines.of(pool.key))
                    .filteredOn(machine ->
                            machine.markedForDeletion() || Holds.since(machine).isPresent())
                    .extracting(machine -> machine.key().name())
                    .containsExactly("replacement");

            eventually(() -> assertThat(InProcess.run(plane, "outages", "prod").orThrow())
                    .containsSubsequence("Over", "Detected", "DomainBack"));

            deletesOnlyOnAFreshStatus(plane, capi, machines);
            if (version == Capi.LATEST.version()) {
                holdsWhatItMayNotDetach(plane, machines);
            }
        }
    }

    private static void deletesOnlyOnAFreshStatus(ControlPlane plane, Capi capi, Machines machines) {
        PoolObjects pool = new PoolObjects(capi, "brief", "{outage: {action: Replace, after: 1s, keepFor: 1s}}", "ac");
        Key dead = pool.key.sibling("dead");
        pool.machines.add(PoolObjects.silence(PoolObjects.detach(Capi.in("b", pool.worker("dead")), "brief")));
        pool.machines.get(2).withObject("/status").put("observedGeneration", 1);
        pool.create(plane.api());

        eventually(
                () -> assertThat(machines.get(dead).at("/metadata/generation").asInt())
                        .isEqualTo(2));
        assertThat(Machine.of(machines.get(dead)).annotation(Marks.RECHECK)).startsWith("asked");

        Capi.patchStatus(plane.api(), machines.get(dead), yaml("observedGeneration: 2"));
        eventually(() -> assertThat(machines.of(pool.key)).hasSize(2));
    }

    private static void holdsWhatItMayNotDetach(ControlPlane plane, Machines machines) {
        plane.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: owners}
                spec:
                  matchConstraints:
                    resourceRules: [{apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], resources: [machines], operations: [UPDATE]}]
                  validations: [{expression: "!has(object.metadata.labels) || !('zonewarden.io/detached' in object.metadata.labels)"}]
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: owners}
                spec: {policyName: owners, validationActions: [Deny]}
                """);
        PoolObjects pool = new PoolObjects(Capi.LATEST, "strict", "{outage: {action: Replace, after: 1s}}", "abc");
        Key dead = pool.create(plane.api()).key.sibling("strict-b1");
        eventually(() -> assertThat(plane.kubectlWithInput(
                                "", "label", "machine", dead.name(), Marks.DETACHED + "=true", "--dry-run=server")
                        .err())
                .contains("owners"));

        JsonNode member =
                Capi.create(plane.api(), Capi.in("b", Capi.LATEST.controlPlane(pool.key, "strict-cp", "v1.34.0")));
        Stream.of(machines.get(dead), member)
                .forEach(machine -> setNode(plane.api(), Capi.LATEST.version(), machine, "Unknown"));

        eventually(() -> assertThat(Holds.since(Machine.of(machines.get(dead)))).isPresent());
        assertThat(Machine.of(machines.get(dead)).detached()).isFalse();

        assertThat(InProcess.run(plane, "outages", "end", "strict", "a").err()).contains("a is not out");
        eventually(() -> assertThat(
                        InProcess.run(plane, "outages", "end", "strict", "b").exitCode())
                .isZero());
        eventually(() -> assertThat(
                        Json.parse(InProcess.run(plane, "outages", "-o", "json").out())
                                .at("/outages/0/phase")
                                .asText())
                .isEqualTo("Recovering"));
        assertThat(InProcess.run(plane, "outages", "typo").err()).contains("no Cluster \"typo\"");

        worksWithoutTheCrd(plane, machines);
    }

    private static void worksWithoutTheCrd(ControlPlane plane, Machines machines) {
        plane.kubectl("delete", "crd", Outage.RESOURCE.qualifiedName());
        PoolObjects pool = new PoolObjects(Capi.LATEST, "bare", "{}", "aaabbccc");
        pool.machines.subList(3, 5).forEach(PoolObjects::silence);
        pool.create(plane.api());

        eventually(() -> assertThat(
                        plane.kubectl("get", "events", "--field-selector=reason=CrdMissing,involvedObject.name=bare"))
                .contains("outages.zonewarden.io is missing"));
        assertThat(machines.create(pool.worker("bare-next"))).isIn("a", "c");
        assertThat(InProcess.run(plane, "doctor").out()).contains("outages.zonewarden.io is missing");
        assertThat(InProcess.run(plane, "outages").err()).contains("apply k8s/crds");
    }

    private static void setNode(KubeApi api, ApiVersion version, JsonNode machine, String ready) {
        Capi.patchStatus(
                api,
                machine,
                yaml(
                        "{nodeRef: {name: n}, conditions: [{type: %s, status: '%s', reason: Node, message: Node, lastTransitionTime: '%s'}]}",
                        version == ApiVersion.V1BETA1 ? "NodeHealthy" : "NodeReady",
                        ready,
                        Instant.now().truncatedTo(ChronoUnit.SECONDS)));
    }
}
