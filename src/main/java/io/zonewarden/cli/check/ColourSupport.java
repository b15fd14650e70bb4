package io.zonewarden.cli.check;

import io.zonewarden.platform.config.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Help.Ansi;

/** Whether colour is wanted. Java sees a console only if standard input is one too, which it is not after a pipe. */
final class ColourSupport {
    private ColourSupport() {}

    static boolean onStandardOutput(Environment environment) {
        if (environment.text("NO_COLOR").isPresent()
                || environment.text("TERM").orElse("").equals("dumb")) {
            return false;
        }
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/1")).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException | UnsupportedOperationException notLinux) {
            return Ansi.AUTO.enabled();
        }
    }
}
