package io.zonewarden.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess.Result;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The packaged program, which shows whether the schema and the libraries' resources were packaged with it. */
class CheckIT {
    private static final Map<String, String> SMALL_HEAP = Map.of("JAVA_TOOL_OPTIONS", "-Xmx256m");

    @Test
    void checksAPharosFileFromAPipe() {
        Result result = Service.run(
                Map.of(),
                "hosts: [{address: 10.40.0.5, role: master, ssh_port: x}]\nnetwrok: {}\nnetwork: {service_cidr: '1::2::/64'}",
                "check",
                "-");

        assertThat(result.out()).contains("[host-in-range]", "[invalid-value]", "[unknown-key]", "[cidr-invalid]");
        assertThat(result.err()).isEmpty();
        assertThat(result.exitCode()).isEqualTo(1);
    }

    @Test
    void holdsAPolicyToThePackagedCrd() {
        Result result = Service.run(
                Map.of(),
                "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, spec: {mode: Asign}}",
                "check",
                "-");

        assertThat(result.out()).contains("spec.mode: \"Asign\" is not valid here");
        assertThat(result.err()).isEmpty();
    }

    @Test
    void refusesWhatWouldNotFitInASmallHeap() {
        Result result =
                Service.run(SMALL_HEAP, "a: [" + "{a: {}},".repeat(300_000) + "]", "check", "--version", "v1.34", "-");

        assertThat(result.out()).contains("[input-limit]");
        assertThat(result.exitCode()).isEqualTo(2);
    }
}
