package io.zonewarden.platform.certs;

import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A folder of {@code certs/generate.sh}. */
public record DevelopmentCa(Path folder) {
    /** Writes a new server certificate, and returns its folder. */
    public Path server(String... hosts) {
        run("server", hosts).orThrow();
        return folder;
    }

    public Path client(String name, String organization) {
        run("client", name, organization).orThrow();
        return folder.resolve(organization + "." + name);
    }

    public Path authorityFile() {
        return folder.resolve("ca.crt");
    }

    Subprocess.Result run(String what, String... arguments) {
        Prerequisites.program("openssl");
        List<String> command = new ArrayList<>(List.of("certs/generate.sh", "-d", folder.toString(), what));
        command.addAll(List.of(arguments));
        return Subprocess.run(command, Map.of(), "");
    }
}
