package io.zonewarden.cli.common;

import io.zonewarden.platform.yaml.Source;
import picocli.CommandLine.IVersionProvider;

/** Reads the version that Maven wrote into a resource, as Quarkus's configuration is not loaded here. */
public final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
        return new String[] {
            "zonewarden " + Source.resource("/version.txt").head().strip()
        };
    }
}
