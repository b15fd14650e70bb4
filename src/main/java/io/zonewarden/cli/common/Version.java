package io.zonewarden.cli.common;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import picocli.CommandLine.IVersionProvider;

/** Reads the version that Maven wrote into a resource, as Quarkus's configuration is not loaded here. */
public final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
        try (InputStream version = Objects.requireNonNull(Version.class.getResourceAsStream("/version.txt"))) {
            return new String[] {"zonewarden " + new String(version.readAllBytes(), StandardCharsets.UTF_8).strip()};
        }
    }
}
