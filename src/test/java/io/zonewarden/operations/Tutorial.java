package io.zonewarden.operations;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The commands of docs/tutorial.md, and the output that it promises. */
record Tutorial(String page) {
    record Step(String command, String output) {
        /** The page tells its reader to repeat these until they match. */
        boolean repeatable() {
            return command.matches("(kubectl get|zonewarden (status|outages)) .*");
        }

        /** An ellipsis stands for part of a line, or for any lines where it is alone on its own. */
        Pattern pattern() {
            return Pattern.compile(output.lines().map(Step::linePattern).collect(Collectors.joining()));
        }

        private static String linePattern(String line) {
            if (line.equals("...")) {
                return "(.*\n)*";
            }
            return Arrays.stream(line.split("\\.\\.\\.", -1))
                    .map(Pattern::quote)
                    .collect(Collectors.joining(".*", "", "\n"));
        }
    }

    static Tutorial read() throws IOException {
        return new Tutorial(Files.readString(Path.of("docs/tutorial.md")));
    }

    /** The last block for the first terminal. Those before it install programs. */
    String startCommand() {
        List<String> blocks = blocks("sh");
        return blocks.get(blocks.size() - 1).strip();
    }

    List<Step> steps() {
        return blocks("console").stream()
                .flatMap(block -> Arrays.stream(block.split("(?m)^\\$ ", -1)).skip(1))
                .map(step -> step.split("\n", 2))
                .map(parts -> new Step(parts[0], parts[1]))
                .toList();
    }

    private List<String> blocks(String language) {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
