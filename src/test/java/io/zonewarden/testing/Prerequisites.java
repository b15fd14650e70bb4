package io.zonewarden.testing;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** What a test needs beyond a JDK. Without it the test is skipped, saying so, and with CI=true it fails. */
public final class Prerequisites {
    private static final Path OUTSIDE_DATA = Path.of("../shared/data");

    private Prerequisites() {}

    /** A program in KUBEBUILDER_ASSETS or on the PATH. */
    public static String program(String name) {
        return Stream.of("KUBEBUILDER_ASSETS", "PATH")
                .flatMap(variable ->
                        Arrays.stream(System.getenv().getOrDefault(variable, "").split(File.pathSeparator)))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, name).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> missing(name + " is neither in KUBEBUILDER_ASSETS nor on the PATH"))
                .toString();
    }

    /** A file or folder that other projects wrote, which is not part of this one. */
    public static Path outsideData(String path) {
        return findOutsideData(path).orElseThrow(() -> missing(OUTSIDE_DATA.resolve(path) + " is absent"));
    }

    public static Optional<Path> findOutsideData(String path) {
        return Optional.of(OUTSIDE_DATA.resolve(path)).filter(Files::exists);
    }

    /** The folder {@code target/quarkus-app} of a build of the released commit. */
    public static Path releasedBuild() {
        return Optional.ofNullable(System.getenv("RELEASED_BUILD"))
                .map(Path::of)
                .filter(folder -> Files.exists(folder.resolve("quarkus-run.jar")))
                .orElseThrow(
                        () -> missing("RELEASED_BUILD names no folder with quarkus-run.jar; see docs/contributing.md"));
    }

    private static RuntimeException missing(String what) {
        if ("true".equals(System.getenv("CI"))) {
            return new IllegalStateException(what + ", and CI=true allows no skipping");
        }
        return skipped(what);
    }

    /** Skips a test, in CI too. Only for one that needs Cluster API's managers or a kubelet. */
    public static RuntimeException skipped(String what) {
        System.err.println("SKIPPED: " + what);
        return new TestAbortedException(what);
    }
}
