package io.zonewarden.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The commands that need no cluster. */
class DemoIT {
    @Test
    void theManualShowsTheDemosRealOutput() throws Exception {
        Subprocess.Result demo = Service.run(Map.of(), "", "demo");

        assertThat(demo.orThrow()).contains("a  ██████████ 10", "c  ██████████ 10", "RuntimeDefault");
        assertThat(demo.err()).isEmpty();
        assertThat(Files.readString(Path.of("docs/commands.md"))).contains(demo.out());
    }

    @Test
    void helpVersionAndCompletionWork() {
        assertThat(run("--version").orThrow()).matches("zonewarden \\d+\\.\\d+\\.\\d+\\S*\n");
        assertThat(run("--help").orThrow()).contains("serve", "demo", "check", "status", "plan", "health", "uncordon");
        assertThat(run("plan", "--help").orThrow()).contains("--lose", "--kubeconfig");
        assertThat(run("generate-completion").orThrow()).contains("complete -F", "--lose");
    }

    @Test
    void whatCannotBeDoneExitsTwo() {
        assertThat(run().exitCode()).isEqualTo(2);
        assertThat(run("stauts"))
                .satisfies(result -> assertThat(result.exitCode()).isEqualTo(2))
                .satisfies(result -> assertThat(result.err()).contains("Did you mean", "status"));
        assertThat(run("serve"))
                .satisfies(result -> assertThat(result.exitCode()).isEqualTo(2))
                .satisfies(result ->
                        assertThat(result.err()).contains("KUBECONFIG").hasLineCount(1));
    }

    private static Subprocess.Result run(String... arguments) {
        return Service.run(Map.of(), "", arguments);
    }
}
