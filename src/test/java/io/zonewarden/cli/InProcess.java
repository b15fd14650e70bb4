package io.zonewarden.cli;

import io.zonewarden.testing.ApiServer;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.stream.Stream;

/** Runs a command without the cost of a new JVM. */
public final class InProcess {
    private InProcess() {}

    public static Subprocess.Result run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Subprocess.Result(code, out.toString(), err.toString());
    }

    /** As the administrator of this server. A native executable is quick, and is where a command may differ, so that is run. */
    public static Subprocess.Result run(ApiServer server, String... arguments) {
        String[] all = Stream.concat(Stream.of(arguments), Stream.of("--kubeconfig=" + server.kubeconfig()))
                .toArray(String[]::new);
        return Service.command().contains("-jar") ? run(all) : Service.run(Map.of(), "", all);
    }
}
