package io.zonewarden.cli.withdraw;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.InProcess;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Uninstall;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class WithdrawIT {
    private static final String MAX_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

    /** The service makes the marks, so that one which withdraw does not know shows in the dump. */
    @Test
    void theManualsUninstallLeavesNoTraceInMidOutage() throws Exception {
        Capi capi = Capi.LATEST;
        try (ControlPlane plane = ControlPlane.shared()) {
            plane.installClusterApi(capi.version());
            KubeApi api = plane.api();
            Service service = new Installation(plane, componentsWithRoles())
                    .serve(Map.of("ZONEWARDEN_DRAIN_SECONDS", "0", "ZONEWARDEN_WORKLOAD_CLUSTERS", "false"));
            plane.startControllerManager("garbagecollector", "namespace", "deployment");
            PoolObjects pool = new PoolObjects(capi, "prod", "{outage: {action: Replace, after: 1s}}", "abc");
            PoolObjects.silence(pool.machines.get(1));
            pool.create(api);
            plane.kubectl("apply", "-f", "k8s/examples/guestbook.yaml");
            plane.apply(List.of(zonalPool(capi, pool.key)));
            eventually(() -> assertThat(plane.kubectl("get", "machines", "-l", Marks.DETACHED, "-o", "name"))
                    .contains("prod-b1"));
            Key replacement = Key.of(Capi.create(api, pool.worker("replacement")));
            Supplier<String> placed = () -> Machine.of(
                            api.get(capi.resource("machines").at(replacement)).orElseThrow())
                    .domain();
            eventually(() -> assertThat(placed.get()).isNotEmpty());
            String domain = placed.get();
            eventually(() -> assertThat(plane.kubectl(
                            "get", "machinedeployments,replicasets", "-l", MarkRemoval.POOL, "-o", "name"))
                    .hasLineCount(6));
            eventually(() -> assertThat(plane.kubectl("get", "cluster", "prod", "-o", "json"))
                    .contains(MarkRemoval.CONDITION));

            Subprocess.Result refused = InProcess.run(plane, "withdraw");
            assertThat(refused.exitCode()).isEqualTo(2);
            assertThat(refused.err())
                    .contains(
                            "nothing was changed",
                            "still runs in zonewarden-system",
                            "kubectl delete mutatingwebhookconfiguration/zonewarden validatingwebhookconfiguration/zonewarden");
            JsonNode planned = Json.parse(
                    InProcess.run(plane, "withdraw", "--dry-run", "-o", "json").orThrow());
            assertThat(planned.path("serviceRunning").booleanValue()).isTrue();
            assertThat(planned.findValuesAsText("kind"))
                    .contains(
                            "Machine",
                            "Cluster",
                            "MachineDeployment",
                            "Deployment",
                            "ReplicaSet",
                            "ZonalPool",
                            "ConfigMap",
                            "Lease");

            // No kubelet ends the process when its Deployment goes.
            service.process().terminate();
            service.process().awaitExit();
            plane.kubectl("annotate", "--overwrite", "machinedeployment", "p-b", MAX_SIZE + "=1");
            String said = Uninstall.run(plane);

            assertThat(Uninstall.run(plane)).as("a second time").contains("There is nothing to withdraw.");
            assertThat(said)
                    .contains("prod-b1 (not Ready) may yet come back", "ZonalPool default/p: its children run on");
            assertThat(Uninstall.traces(plane, any -> true)).isEmpty();
            List<Machine> machines = api.list(capi.resource("machines"), Selection.ALL, Machine::of);
            assertThat(machines).map(Machine::domain).containsExactly("a", "b", "c", domain);
            assertThat(machines)
                    .map(machine -> machine.owner().orElseThrow().kind())
                    .containsExactly("MachineSet", "Cluster", "MachineSet", "MachineSet");
            assertThat(plane.kubectl(
                            "get", "machinedeployments,deployments,replicasets", "-l", MarkRemoval.POOL, "-o", "name"))
                    .hasLineCount(9);
            assertThat(plane.kubectl("get", "machinedeployment", "p-b", "-o", "jsonpath={.metadata.annotations}"))
                    .contains(MAX_SIZE + "\":\"7\"");
        }
    }

    @Test
    void aDryRunForetellsTheRunAndARefusalLosesNothing() throws Exception {
        Capi capi = new Capi(ApiVersion.V1BETA1);
        try (ControlPlane plane = ControlPlane.shared()) {
            plane.installClusterApi(capi.version());
            KubeApi api = plane.api();
            plane.kubectl("create", "-f", "k8s/crds/placementpolicies.yaml", "-f", "k8s/crds/zonalpools.yaml");
            plane.awaitCrds();
            PoolObjects pool = new PoolObjects(capi, "prod", "{}", "abca");
            pool.cluster.withArray("/status/conditions").add(condition("Ready")).add(condition(MarkRemoval.CONDITION));
            PoolObjects.detach(pool.machines.get(1), "prod");
            PoolObjects.annotate(pool.machines.get(0), Names.SKIP_REMEDIATION, "mine");
            pool.create(api);
            ObjectNode hanging = zonalPool(capi, pool.key);
            hanging.withArray("/metadata/finalizers").add(MarkRemoval.FINALIZER);
            Capi.create(api, hanging);
            plane.kubectl("delete", "zonalpool", "p", "--wait=false");
            KubeApi reader = reader(plane);

            assertThat(new Withdrawal(api, false).finalizers().changes())
                    .map(WithdrawalReport.Change::kind)
                    .containsExactly("ZonalPool");
            assertThat(plane.kubectl("get", "zonalpools", "-o", "name")).isEmpty();

            plane.apply("""
                    apiVersion: coordination.k8s.io/v1
                    kind: Lease
                    metadata: {name: zonewarden-leader}
                    spec: {holderIdentity: killed, leaseDurationSeconds: 1, renewTime: "2999-01-01T00:00:00.000000Z"}
                    """);
            assertThat(new RunningService(api).running())
                    .as("held, and not renewed")
                    .isEmpty();

            WithdrawalReport planned = new Withdrawal(reader, true).everything("ours", true);
            WithdrawalReport refused = new Withdrawal(reader, false).everything("ours", true);
            assertThat(refused.changes()).isEmpty();
            assertThat(refused.failures())
                    .filteredOn(failure -> failure.contains("/machines/"))
                    .as("no Machine is touched after the surplus could not be marked")
                    .singleElement()
                    .asString()
                    .contains("prod-a3", "403");

            assertThat(new Withdrawal(api, false).everything("ours", true)).isEqualTo(planned);

            assertThat(plane.kubectl(
                            "get",
                            "clusters,machines,machinesets,machinedeployments",
                            "-o",
                            "json",
                            "--show-managed-fields"))
                    .doesNotContain("zonewarden", MarkRemoval.CONDITION)
                    .contains("\"Ready\"", "\"mine\"", Names.TEMPLATE_HASH);
            assertThat(api.list(capi.resource("machines"), Selection.ALL, Machine::of))
                    .hasSize(4)
                    .filteredOn(Machine::markedForDeletion)
                    .map(machine -> machine.key().name())
                    .containsExactly("prod-a3");
            assertThat(new Withdrawal(api, false).everything("ours", true).changes())
                    .isEmpty();
        }
    }

    /** May read everything, and write nothing. */
    private static KubeApi reader(ControlPlane plane) {
        plane.apply("""
                    apiVersion: rbac.authorization.k8s.io/v1
                    kind: ClusterRole
                    metadata: {name: reader}
                    rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}]
                    """);
        plane.kubectl("create", "serviceaccount", "reader");
        plane.kubectl(
                "create", "clusterrolebinding", "reader", "--clusterrole=reader", "--serviceaccount=default:reader");
        KubeApi reader = plane.apiAs(plane.kubectl("create", "token", "reader").strip());
        eventually(() -> assertThat(
                        new Withdrawal(reader, true).everything("ours", true).failures())
                .isEmpty());
        return reader;
    }

    private static String[] componentsWithRoles() {
        return new File("k8s/components").list((folder, name) -> new File(folder, name + "/rbac.yaml").exists());
    }

    private static JsonNode condition(String type) {
        return yaml("{type: %s, status: 'True', lastTransitionTime: '2026-01-01T00:00:00Z'}", type);
    }

    private static ObjectNode zonalPool(Capi capi, Key cluster) {
        ObjectNode template = capi.scalable("MachineDeployment", cluster, "p", 0);
        template.putObject("metadata")
                .putObject("annotations")
                .put(Names.AUTOSCALER_MIN, "1")
                .put(MAX_SIZE, "7");
        template.withObject("/spec").retain("template");
        template.withObject("/spec/template/spec").remove("clusterName");
        ObjectNode pool = yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: ZonalPool, metadata: {namespace: default, name: p}, spec: {clusterName: prod}}");
        pool.withObject("/spec").set("template", template);
        return pool;
    }
}
