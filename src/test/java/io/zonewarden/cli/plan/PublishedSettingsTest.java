package io.zonewarden.cli.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cli.InProcess;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands predict what the service will do, whatever the settings of their user's shell. */
class PublishedSettingsTest {
    private final PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{outage: {action: Replace}}", "abc");

    @TempDir
    private Path directory;

    @ParameterizedTest
    @CsvSource({"NewPools, leaves it alone", "Assign, 1. b: tied"})
    void planOnAnOldPoolTakesTheServicesMode(String mode, String next) throws IOException {
        pool.machines.forEach(
                machine -> Capi.in("", machine).withObject("/spec").put("providerID", "aws:///a/i"));
        Settings settings = Settings.of(new Environment(Map.of("ZONEWARDEN_PLACEMENT_MODE", mode)));

        assertThat(run("plan", settings.configMap("zonewarden-system"))).contains(next);
    }

    @Test
    void nothingIsPredictedForAPausedCluster() throws IOException {
        PoolObjects.silence(pool.machines.get(1));
        pool.machines.add(PoolObjects.silence(Capi.in("b", pool.worker("second"))));
        assertThat(run("status")).contains("b is out since", "Next, its workers are replaced");

        pool.cluster.withObject("/spec").put("paused", true);

        assertThat(run("status")).contains("(paused)").doesNotContain("replaced");
        assertThat(run("plan --lose a")).contains("Nothing would be done").doesNotContain("Would");
    }

    private String run(String command, JsonNode... more) throws IOException {
        Path dump = Files.writeString(
                directory.resolve("dump.yaml"),
                Stream.concat(pool.all().stream(), Stream.of(more))
                        .map(JsonNode::toString)
                        .collect(Collectors.joining("\n---\n")));
        return InProcess.run(Stream.concat(Stream.of(command.split(" ")), Stream.of("-f", dump.toString()))
                        .toArray(String[]::new))
                .orThrow();
    }
}
