package io.zonewarden.packaging;

import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The JVM image of a built checkout, on the stand-in base of the {@link NodeRig}. */
record Image(String tag, Path checkout) {
    /** Without our name, since the Node lists its images, and a search for traces would find that. */
    static final String REPOSITORY = "localhost/service";

    private static final String BASE = "localhost/jre:25";
    private static final Map<String, String> NO_ENGINE = Map.of("STORAGE_DRIVER", "vfs", "BUILDAH_ISOLATION", "chroot");

    String name() {
        return REPOSITORY + ":" + tag;
    }

    /** Builds it, unless the archive is newer than the jar and the container file. */
    Path archive() throws IOException {
        Path archive = Files.createDirectories(Path.of("target/images").toAbsolutePath())
                .resolve(tag + ".tar");
        Path containerfile = checkout.resolve("native/Containerfile.jvm");
        if (Stream.of(containerfile, checkout.resolve("target/quarkus-app/quarkus-run.jar"))
                .allMatch(source ->
                        source.toFile().lastModified() < archive.toFile().lastModified())) {
            return archive;
        }
        if (!buildah("images", "--format={{.Name}}:{{.Tag}}").contains(BASE)) {
            Subprocess.run(List.of(NodeRig.script("base-image")), NO_ENGINE, "").orThrow();
        }
        Files.deleteIfExists(archive);
        buildah(
                "bud",
                "--pull-never",
                "--build-arg=BASE=" + BASE,
                "--file=" + containerfile,
                "--tag=" + name(),
                checkout.toString());
        buildah("push", name(), "docker-archive:" + archive + ":" + name());
        buildah("rmi", name());
        return archive;
    }

    private static String buildah(String... arguments) {
        List<String> command = Stream.concat(Stream.of(Prerequisites.program("buildah")), Stream.of(arguments))
                .toList();
        return Subprocess.run(command, NO_ENGINE, "").orThrow();
    }
}
