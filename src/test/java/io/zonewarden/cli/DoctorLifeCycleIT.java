package io.zonewarden.cli;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DoctorLifeCycleIT extends DoctorFixture {
    @Test
    void followsAnInstallFromBeforeItExistsUntilItIsBroken() throws IOException {
        anEmptyClusterHasNoInstall();
        theServiceReportsItsRegistrationsUntilTheyAreApplied();
        replicasThatAreNotReadyAreAFault();
        aSoundInstallPassesWithoutClusterApiAndWithoutAClusterAndStoresNothing();
        withoutALeaderEveryCommandSaysSo();
        aWebhookThatCallsTheOldNamespaceOrIsMissingIsNamed();
    }

    private void anEmptyClusterHasNoInstall() {
        assertThat(faults())
                .containsOnlyKeys("replicas", "mutating-registration", "validating-registration", "outages");
    }

    private void theServiceReportsItsRegistrationsUntilTheyAreApplied() throws IOException {
        installation = new Installation(plane);
        service = installation.launch(SELF_ISSUED).awaitReady();
        eventually(() -> assertThat(broken("reason=missing")).isEqualTo(2));

        installation.register(service.url(), "");

        eventually(() -> assertThat(broken()).isZero());
    }

    private void replicasThatAreNotReadyAreAFault() {
        assertThat(faults().get("replicas")).contains("0 of 2 Ready", "describe pods");

        markReplicasReady();
    }

    private void aSoundInstallPassesWithoutClusterApiAndWithoutAClusterAndStoresNothing() {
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

    private void withoutALeaderEveryCommandSaysSo() {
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

    private void aWebhookThatCallsTheOldNamespaceOrIsMissingIsNamed() {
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
}
