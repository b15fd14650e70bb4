package io.zonewarden.packaging;

import static io.zonewarden.packaging.Release.VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.capi.ApiVersion;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Uninstall;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The real clusterctl, which is built with Cluster API's managers. The core provider and cert-manager are stand-ins. */
@DisabledIfSystemProperty(named = "archive.skip", matches = "true", disabledReason = "this build makes no archive")
class ClusterctlIT {
    private static final String CERT_MANAGER_CRD = """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: %2$s.cert-manager.io}
            spec:
              group: cert-manager.io
              names: {kind: %1$s, plural: %2$s}
              scope: Namespaced
              versions:
                - name: v1
                  served: true
                  storage: true
                  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            """;

    @Test
    void installsFromTheLocalRepositoryAndTheUninstallLeavesNothing(@TempDir Path home) throws Exception {
        Path clusterctl = Path.of(System.getenv().getOrDefault("CAPI_BIN", "/nonexistent"), "clusterctl");
        if (!Files.isExecutable(clusterctl)) {
            throw Prerequisites.skipped("CAPI_BIN holds no clusterctl; see docs/testing.md");
        }
        Path release = home.resolve("release");
        Release.write(release).orThrow();
        Path addon = release.resolve("addon-zonewarden/v" + VERSION);
        Path core = Files.createDirectories(home.resolve("cluster-api/v" + VERSION));
        Files.copy(addon.resolve("metadata.yaml"), core.resolve("metadata.yaml"));
        Files.writeString(
                core.resolve("core-components.yaml"),
                "apiVersion: v1\nkind: Namespace\nmetadata: {name: capi-system}\n");
        Path config = Files.writeString(home.resolve("clusterctl.yaml"), """
                providers:
                  - {name: cluster-api, type: CoreProvider, url: %s/core-components.yaml}
                  - {name: zonewarden, type: AddonProvider, url: %s/addon-components.yaml}
                cert-manager: {url: %s/absent/v1.0.0/cert-manager.yaml}
                """.formatted(core, addon, home));

        try (ControlPlane plane = new ControlPlane()) {
            plane.installClusterApi(ApiVersion.V1BETA2);
            plane.apply(CERT_MANAGER_CRD.formatted("Issuer", "issuers"));
            plane.apply(CERT_MANAGER_CRD.formatted("Certificate", "certificates"));
            plane.awaitCrds();
            Map<String, String> variables = Map.of(
                    "KUBECONFIG", plane.kubeconfig().toString(),
                    "XDG_CONFIG_HOME", home.toString(),
                    "CLUSTERCTL_DISABLE_VERSIONCHECK", "true");
            List<String> init = List.of(
                    clusterctl.toString(),
                    "init",
                    "--config=" + config,
                    "--bootstrap=-",
                    "--control-plane=-",
                    "--addon=zonewarden");

            Subprocess.run(init, variables, "").orThrow();

            assertThat(plane.kubectl("get", "providers", "-n", Installation.NAMESPACE))
                    .contains("AddonProvider", "v" + VERSION);
            // It fails on any difference.
            plane.kubectl("diff", "--server-side", "--force-conflicts", "-f", release + "/install.yaml");
            assertThat(plane.kubectl("get", "-f", release + "/install.yaml", "-o", "yaml"))
                    .contains("image: " + Release.IMAGE + ":" + VERSION);

            plane.startControllerManager("garbagecollector", "namespace");
            Uninstall.run(plane);
            assertThat(Uninstall.traces(plane, any -> true)).isEmpty();
        }
    }
}
