package io.zonewarden.cli;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FirstSurveyIT {
    private static final Capi CAPI = Capi.LATEST;

    @AutoClose
    private ControlPlane plane;

    @Test
    void aStrangerSurveysAFleetAndAServiceWithoutTheFleetPolicyCrdAgrees() throws IOException {
        plane = ControlPlane.shared();
        plane.installClusterApi(ApiVersion.V1BETA2);
        Machines machines = new Machines(plane.api(), CAPI);
        kubectl("create serviceaccount stranger");
        kubectl(
                "create clusterrole reader --verb=list --resource=clusters,machines,machinesets,machinedeployments,machinepools");
        kubectl("create clusterrolebinding reader --clusterrole=reader --serviceaccount=default:stranger");
        Path stranger =
                plane.kubeconfig(plane.url(), kubectl("create token stranger").strip(), "default");

        Key risky = machines.cluster("risky", "a", "b");
        List.of("a", "a").forEach(in -> machines.create(Capi.in(in, CAPI.worker(risky, "w-", "md"))));

        eventually(() -> assertThat(InProcess.run("survey", "-A", "--kubeconfig=" + stranger))
                .returns("", Subprocess.Result::err)
                .returns(1, Subprocess.Result::exitCode)
                .satisfies(result -> assertThat(result.out()).containsPattern("risky +no +no +a +2 of 2 in md")));

        Installation installation = new Installation(plane);
        kubectl("delete crd fleetpolicies.zonewarden.io");
        Service service = installation.serve(Map.of("ZONEWARDEN_RESYNC_PERIOD", "1h"));

        assertThat(machines.create(CAPI.controlPlane(machines.cluster("early", "a", "b"), "cp-", "v1.34.0")))
                .isEqualTo("a");
        eventually(() -> assertThat(
                        service.metric("zonewarden_cluster_at_risk", "cluster=risky", "risk=pool-in-one-domain"))
                .isOne());
        assertThat(InProcess.run(plane, "cordon", "--fleet", "a").err())
                .contains("the FleetPolicy CRD is not installed");

        kubectl("apply -f k8s/crds/fleetpolicies.yaml");
        plane.awaitCrds();
        Subprocess.Result survey = InProcess.run("survey", "risky", "--kubeconfig=" + stranger);
        assertThat(survey.exitCode()).isOne();
        assertThat(survey.err()).contains("PlacementPolicies are left out", "FleetPolicies are left out");
    }

    private String kubectl(String command) {
        return plane.kubectl(command.split(" "));
    }
}
