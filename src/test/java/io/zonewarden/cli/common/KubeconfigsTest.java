package io.zonewarden.cli.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kubeconfig.Kubeconfig;
import io.zonewarden.platform.kubeconfig.KubeconfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These only read files: no client is made. */
class KubeconfigsTest {
    private static final String KUBECONFIG = """
            apiVersion: v1
            kind: Config
            current-context: one
            clusters:
              - {name: one, cluster: {server: "https://127.0.0.1:1"}}
              - {name: two, cluster: {server: "https://127.0.0.1:2"}}
              - {name: blank, cluster: {}}
            contexts:
              - {name: one, context: {cluster: one}}
              - {name: two, context: {cluster: two, namespace: team}}
              - {name: dangling, context: {cluster: absent}}
              - {name: blank, context: {cluster: blank}}
            """;

    @Test
    void choosesTheContextHoweverTheFileWasSaved(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("config"), "\uFEFF" + KUBECONFIG.replace("\n", "\r\n"));

        assertThat(read(file, "").server()).isEqualTo("https://127.0.0.1:1");
        assertThat(read(file, "two").server()).isEqualTo("https://127.0.0.1:2");
        assertThat(read(file, "two").namespace()).isEqualTo("team");
    }

    @ParameterizedTest
    @CsvSource({
        "tow, use one of [one",
        "dangling, names no server URL: give the cluster \"absent\"",
        "blank, names no server"
    })
    void neverFallsBackToAnotherServer(String context, String message, @TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("config"), KUBECONFIG);

        assertThatThrownBy(() -> read(file, context))
                .isInstanceOf(KubeconfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void namesAFileThatIsMissingOrBrokenWithoutQuotingIt(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("config");
        assertThatThrownBy(() -> read(file, "")).hasMessageContaining("cannot read the kubeconfig " + file);

        Files.writeString(file, "token: [secret");

        assertThatThrownBy(() -> read(file, ""))
                .hasMessageContaining("is not a kubeconfig: correct its YAML or JSON near line 1")
                .hasMessageNotContaining("secret");
    }

    private static Kubeconfig read(Path file, String context) {
        return Kubeconfig.read(file, context, Environment.system());
    }
}
