package io.zonewarden.packaging;

import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs {@code src/build/release} on the archive that this build has made. */
final class Release {
    static final String VERSION = System.getProperty("zonewarden.version");
    static final String IMAGE = "registry.example:5000/team/zonewarden";
    static final String URL = "https://downloads.example/v1";

    private Release() {}

    /** @param arguments these beat the sound ones before them */
    static Subprocess.Result write(Path output, String... arguments) {
        return write(Path.of("src/build/release"), output, arguments);
    }

    static Subprocess.Result write(Path script, Path output, String... arguments) {
        String path = Stream.of("kubectl", "helm", "shasum")
                .map(program -> Path.of(Prerequisites.program(program)).getParent() + File.pathSeparator)
                .collect(Collectors.joining("", "", System.getenv("PATH")));
        List<String> command = Stream.concat(
                        Stream.of(
                                script.toString(),
                                "--no-build",
                                "--image",
                                IMAGE,
                                "--url=" + URL + "/",
                                "--output",
                                output.toString()),
                        Stream.of(arguments))
                .toList();
        return Subprocess.run(command, Map.of("PATH", path), "");
    }
}
