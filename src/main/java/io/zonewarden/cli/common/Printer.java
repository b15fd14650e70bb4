package io.zonewarden.cli.common;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.text.Text;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command's standard output and standard error, as a mixin. Text may quote users' objects, so it is made printable. */
@Command
@SuppressWarnings("NullAway.Init")
public class Printer {
    @Spec
    private CommandSpec command;

    public void print(List<String> lines) {
        lines.forEach(line -> out().println(Text.printable(line)));
    }

    public void print(JsonNode json) {
        out().println(json.toPrettyString());
    }

    public void printToError(String line) {
        command.commandLine().getErr().println(Text.printable(line));
    }

    public void warn(String warning) {
        printToError("zonewarden: " + warning);
    }

    public PrintWriter out() {
        return command.commandLine().getOut();
    }
}
