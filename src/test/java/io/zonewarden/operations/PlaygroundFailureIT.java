package io.zonewarden.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A playground that cannot start says why, and cleans up. */
class PlaygroundFailureIT {
    @Test
    void aMissingProgramIsNamed(@TempDir Path path) throws IOException {
        for (String program : List.of("dirname", "mktemp", "mkdir", "ln", "rm", "etcd")) {
            Files.createSymbolicLink(path.resolve(program), Path.of(Prerequisites.program(program)));
        }

        assertThat(failure(Map.of("PATH", path.toString(), "KUBEBUILDER_ASSETS", "")))
                .contains("kube-apiserver is neither in KUBEBUILDER_ASSETS nor on the PATH", "docs/tutorial.md");
    }

    @Test
    void aFileThatCannotRunIsRefused() throws IOException {
        assertThat(failure(Map.of("PLAYGROUND_EXECUTABLE", "pom.xml")))
                .contains("PLAYGROUND_EXECUTABLE: pom.xml is not an executable file");
    }

    @Test
    void anotherExecutableGetsTheUsersSettingsAndItsLastWordsAreShown(@TempDir Path directory) throws IOException {
        Path executable = Files.writeString(directory.resolve("other"), """
                #!/bin/sh
                echo "$1 in mode $ZONEWARDEN_PLACEMENT_MODE on $ZONEWARDEN_BIND_ADDRESS"
                exit 7
                """);
        assertThat(executable.toFile().setExecutable(true)).isTrue();

        assertThat(failure(Map.of(
                        "PLAYGROUND_EXECUTABLE", executable.toString(),
                        "ZONEWARDEN_PLACEMENT_MODE", "Audit",
                        "ZONEWARDEN_BIND_ADDRESS", "127.0.0.2")))
                .contains("zonewarden ended with code 7:\nserve in mode Audit on 127.0.0.1\n");
    }

    private static String failure(Map<String, String> variables) throws IOException {
        try (Playground playground = new Playground(variables)) {
            assertThat(playground.process().awaitExit()).isEqualTo(2);
            playground.assertNoFileIsLeft();
            return playground.process().log();
        }
    }
}
