package io.zonewarden.webhook.podsecurity.standard;

import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The grammar of Kubernetes' pod security messages. */
final class Wording {
    /** Longer than any valid name. Each check repeats the names, so a huge one would multiply. */
    private static final int MAX_ITEM = 320;

    private Wording() {}

    static String quoted(List<String> items) {
        StringBuilder quoted = new StringBuilder();
        for (String item : items) {
            quoted.append(quoted.isEmpty() ? "\"" : ", \"")
                    .append(Text.truncate(item, MAX_ITEM))
                    .append('"');
        }
        return quoted.toString();
    }

    static String plural(String noun, List<String> items) {
        return items.size() == 1 ? noun : noun + "s";
    }

    /** {@code volumes "a", "b"}. */
    static String named(String noun, List<String> names) {
        return plural(noun, names) + " " + quoted(names);
    }

    /** {@code volume "a" uses }, with the space. */
    static String uses(String noun, List<String> names) {
        return named(noun, names) + (names.size() == 1 ? " uses " : " use ");
    }

    /** Joins the parts that are not empty. */
    static String join(String separator, String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining(separator));
    }
}
