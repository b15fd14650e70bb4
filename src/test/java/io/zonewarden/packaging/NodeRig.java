package io.zonewarden.packaging;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.testing.ApiServer;
import io.zonewarden.testing.LoopbackCertificate;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A one-node cluster that runs pods. It has a network of its own, so only commands that it runs can reach it. */
final class NodeRig extends ApiServer {
    private NodeRig(Path home) throws IOException {
        super(
                home,
                "https://10.96.0.1",
                new LoopbackCertificate(
                        Files.readString(home.resolve("tls.crt")), Files.readString(home.resolve("tls.key"))),
                "admin");
    }

    static NodeRig start(Path... imageArchives) throws IOException {
        Path directory = newDirectory("node");
        Path home = directory.resolve("home");
        List<String> up = command("up", home, Stream.of(imageArchives).map(Path::toString));
        Subprocess process = new Subprocess(up, Map.of(), directory.resolve("rig.log"));
        await().atMost(Duration.ofMinutes(4)).untilAsserted(() -> {
            process.requireAlive();
            assertThat(process.log().lines()).contains("ready");
        });
        NodeRig rig = new NodeRig(home);
        rig.own(process);
        return rig;
    }

    /** One of the rig's scripts. Skips the test if there is no rig. */
    static String script(String name) {
        String folder = System.getenv().getOrDefault("NODE_RIG", "");
        if (folder.isEmpty()) {
            throw Prerequisites.skipped("NODE_RIG is not set; see docs/contributing.md");
        }
        return Path.of(folder, name).toString();
    }

    @Override
    public Subprocess.Result run(List<String> command, String input) {
        return Subprocess.run(command("run", directory(), command.stream()), Map.of(), input);
    }

    @Override
    public void awaitCrds() {
        eventually(() -> kubectl("wait", "--for=condition=Established", "crd", "--all"));
    }

    @Override
    public KubeApi api() {
        throw new UnsupportedOperationException("this JVM is outside the rig's network; use kubectl");
    }

    private static List<String> command(String verb, Path home, Stream<String> arguments) {
        return Stream.concat(Stream.of(script("node"), verb, home.toString()), arguments)
                .toList();
    }
}
