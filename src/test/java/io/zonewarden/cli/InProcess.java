package io.zonewarden.cli;

import io.zonewarden.testing.Subprocess;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Runs a command without the cost of a new JVM. */
final class InProcess {
    private InProcess() {}

    static Subprocess.Result run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Subprocess.Result(code, out.toString(), err.toString());
    }
}
