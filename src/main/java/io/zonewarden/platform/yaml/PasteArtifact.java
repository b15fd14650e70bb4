package io.zonewarden.platform.yaml;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** What pasting or merging leaves in a file. A parser's own error does not name these causes. */
enum PasteArtifact {
    NO_BREAK_SPACE("\u00a0", "there is a no-break space (U+00A0), as from a web page; replace it with a plain space"),
    FENCE("(?m)^```", "there is a Markdown fence; remove the lines with ```"),
    SLASH_COMMENT("(?m)^[ \t]*//", "there is a // comment, which neither YAML nor JSON has; remove it"),
    CONFLICT("(?m)^(<{7}|>{7}) ", "there is an unresolved merge conflict; resolve it");

    private final Pattern marker;
    private final String advice;

    PasteArtifact(String marker, String advice) {
        this.marker = Pattern.compile(marker);
        this.advice = advice;
    }

    static Optional<PasteArtifact> in(String text) {
        return Arrays.stream(values())
                .filter(artifact -> artifact.marker.matcher(text).find())
                .findFirst();
    }

    String advice() {
        return advice;
    }
}
