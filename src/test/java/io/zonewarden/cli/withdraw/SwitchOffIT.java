package io.zonewarden.cli.withdraw;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SwitchOffIT {
    @AutoClose
    private ControlPlane plane;

    @Test
    void machinesAreAdmittedWithUsDownAndTheManualsCommandsSwitchUsOff() throws IOException {
        plane = ControlPlane.shared();
        plane.installClusterApi(ApiVersion.V1BETA2);
        new Installation(plane).register("https://127.0.0.1:" + Subprocess.freePort(), "");
        Machines machines = new Machines(plane.api(), Capi.LATEST);
        plane.apply(List.of(
                yaml("{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {name: steered}}")));
        Key cluster = machines.cluster("unguarded", "a", "b", "c");
        machines.burst(cluster, 1, 1);
        assertThat(machines.of(cluster)).hasSize(1);

        // No garbage collector runs here, so a foreground deletion would never end.
        List<String> deleted = Files.readString(Path.of("docs/install.md"))
                .lines()
                .dropWhile(line -> !line.equals("## Switch it off"))
                .takeWhile(line -> !line.equals("```"))
                .filter(line -> line.startsWith("kubectl delete "))
                .map(line -> line.substring("kubectl ".length()) + " --wait=false")
                .flatMap(command -> plane.kubectl(command.split(" ")).lines())
                .toList();
        assertThat(deleted).hasSize(3);
        assertThat(plane.kubectl("get", "placementpolicies", "-oname")).contains("steered");
    }
}
