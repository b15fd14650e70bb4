package io.zonewarden.packaging;

import static io.zonewarden.packaging.Release.IMAGE;
import static io.zonewarden.packaging.Release.VERSION;
import static io.zonewarden.testing.Installation.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledIfSystemProperty(named = "archive.skip", matches = "true", disabledReason = "this build makes no archive")
class ReleaseIT {
    private static final String ARCHIVE = "zonewarden-" + VERSION + ".tar.gz";
    private static final String CHART = "zonewarden-" + VERSION + ".tgz";

    private static Path release;

    @BeforeAll
    static void write(@TempDir Path outside) {
        release = outside.resolve("with a space");
        Release.write(release).orThrow();
    }

    @Test
    void theChecksumsCoverEveryFile() throws Exception {
        List<String> expected = new ArrayList<>();
        for (String file :
                List.of(ARCHIVE, CHART, "install.yaml", "zonewarden.yaml", "addon-components.yaml", "metadata.yaml")) {
            expected.add(sha256(file) + "  " + file);
        }

        assertThat(Files.readAllLines(release.resolve("SHA256SUMS"))).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void installYamlIsTheKustomizeInstallWithTheImage(@TempDir Path scratch) throws IOException {
        String expected = Json.array()
                .addAll(Installation.render(scratch))
                .toString()
                .replace("\"zonewarden:" + VERSION, "\"" + IMAGE + ":" + VERSION);

        assertThat(Json.array().addAll(read("install.yaml")).toString())
                .isEqualTo(expected)
                .contains(IMAGE);
    }

    @Test
    void theChartNeedsNoValues() {
        assertThat(Helm.render(release.resolve(CHART).toString(), NAMESPACE, ""))
                .isEqualTo(Helm.render(Helm.CHART, NAMESPACE, "image: {repository: '" + IMAGE + "'}"));
    }

    /** As krew does it: only the named files, and a link to the launcher. */
    @Test
    void theKrewManifestNamesAllThatThePluginNeeds(@TempDir Path home) throws Exception {
        JsonNode platform = read("zonewarden.yaml").get(0).at("/spec/platforms/0");
        assertThat(Json.text(platform, "uri")).isEqualTo(Release.URL + "/" + ARCHIVE);
        assertThat(Json.text(platform, "sha256")).isEqualTo(sha256(ARCHIVE));

        List<String> unpack = new ArrayList<>(List.of(
                "tar", "-xzf", release.resolve(ARCHIVE).toString(), "--strip-components=1", "-C", home.toString()));
        unpack.addAll(platform.findValuesAsText("from"));
        Subprocess.run(unpack, Map.of(), "").orThrow();
        Path link = Files.createSymbolicLink(
                Files.createDirectory(home.resolve("bin")).resolve("plugin"), home.resolve(Json.text(platform, "bin")));

        assertThat(Subprocess.run(List.of(link.toString(), "--version"), Map.of(), "")
                        .orThrow())
                .contains(VERSION);
    }

    @Test
    void aLaterReleaseListsEverySeriesForClusterctl(@TempDir Path clone) throws IOException {
        Path archived = Files.createDirectory(clone.resolve("zonewarden-0.3.1"));
        Subprocess.run(List.of("cp", "-R", "k8s", archived.toString()), Map.of(), "")
                .orThrow();
        Path script = Files.copy(
                Path.of("src/build/release"),
                Files.createDirectories(clone.resolve("src/build")).resolve("release"),
                StandardCopyOption.COPY_ATTRIBUTES);
        Files.writeString(clone.resolve("pom.xml"), "  <version>0.3.1</version>\n");

        Subprocess.run(
                        List.of(
                                "tar",
                                "-czf",
                                Files.createDirectory(clone.resolve("target")) + "/zonewarden-0.3.1.tar.gz",
                                "-C",
                                clone.toString(),
                                "zonewarden-0.3.1"),
                        Map.of(),
                        "")
                .orThrow();

        Release.write(script, clone.resolve("out")).orThrow();

        assertThat(Yaml.documents(Files.readString(clone.resolve("out/metadata.yaml")))
                        .get(0)
                        .path("releaseSeries"))
                .extracting(series -> series.path("major") + "." + series.path("minor"))
                .containsExactly("0.3", "0.2", "0.1");
    }

    @Test
    void clusterctlsRepositoryHoldsTheInstallAndItsSeries() throws IOException {
        String folder = "addon-zonewarden/v" + VERSION + "/";
        JsonNode series = read(folder + "metadata.yaml").get(0).at("/releaseSeries/0");

        assertThat(VERSION).startsWith(series.path("major") + "." + series.path("minor") + ".");
        assertThat(release.resolve(folder + "addon-components.yaml"))
                .hasSameTextualContentAs(release.resolve("install.yaml"))
                .content()
                .as("clusterctl would substitute these")
                .doesNotContain("${", "$$");
    }

    @ParameterizedTest
    @CsvSource({
        "--image=zonewarden, --image must name a registry",
        "--image=registry.example/zonewarden:1, with no tag",
        "--url=downloads.example, --url must be",
        "--url, needs a value",
        "--tag, unknown argument --tag",
        "--output=docs, docs is not empty"
    })
    void aMistakeIsNamedAndNothingIsWritten(String argument, String message, @TempDir Path output) {
        Subprocess.Result result = Release.write(output, argument);

        assertThat(result.err()).contains(message);
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(output).isEmptyDirectory();
    }

    private static List<JsonNode> read(String file) throws IOException {
        return Yaml.documents(Files.readString(release.resolve(file)));
    }

    private static String sha256(String file) throws IOException, NoSuchAlgorithmException {
        return HexFormat.of()
                .formatHex(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(release.resolve(file))));
    }
}
