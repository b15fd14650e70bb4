package io.zonewarden.platform.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.events.ScalarEvent;

/**
 * Values for clusterctl's {@code ${NAME}} and {@code ${NAME:=default}}. They are put in after parsing, so positions stay
 * exact and a shell script in a ConfigMap cannot break its file. A variable without a value stays as it was written.
 *
 * @param unquoted whether the quotes around a lone variable are gone by the time that it gets its value
 */
public record Variables(Map<String, String> values, boolean unquoted) {
    public static final Variables NONE = new Variables(Map.of());

    private static final Pattern REFERENCE = Pattern.compile(
            "(?<!\\$)\\$\\{ ?([A-Za-z_]\\w*+) ?([-:=/#%^,](?:[^{}\\r\\n]++|\\{[^{}\\r\\n]*+}){0,20}+)?}");
    private static final Pattern DEFAULT = Pattern.compile(":?[=-](.*)");
    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?:export\\s+)?([A-Za-z_]\\w*)=(?:\"(.*)\"|'(.*)'|(.*?))(?:\\s#.*)?");

    private static final Pattern OPENS_A_QUOTE =
            Pattern.compile("(?:export\\s+)?([A-Za-z_]\\w*)=([\"'])((?:\\\\.|(?!\\2).)*+)");

    /** What would end a plain YAML scalar, and the private-use characters that stand in for it during parsing. */
    private static final String SYNTAX = "{}[],:#?";

    private static final String STAND_INS = "\uE000\uE001\uE002\uE003\uE004\uE005\uE006\uE007";

    public Variables {
        values = Map.copyOf(values);
    }

    public Variables(Map<String, String> values) {
        this(values, false);
    }

    /** For a file that kustomize builds first, which writes {@code "${COUNT}"} without its quotes. */
    public Variables afterKustomize() {
        return new Variables(values, true);
    }

    /** Reads a YAML or JSON mapping, such as clusterctl.yaml, or from a file of another name lines of NAME=value. */
    public static Variables read(Source source) {
        Map<String, String> values = new HashMap<>();
        if (source.name().matches("(?is).*\\.(ya?ml|json)")) {
            for (JsonNode document : source.objects()) {
                if (!document.isObject()) {
                    throw malformed(source, 1, "write NAME: value");
                }
                document.forEachEntry((name, value) ->
                        values.put(name, value.isContainerNode() ? value.toString() : value.asText("")));
            }
            return new Variables(values);
        }
        List<String> lines = source.head().lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            int first = i;
            String statement = lines.get(i).strip();
            Matcher opened = OPENS_A_QUOTE.matcher(statement);
            if (opened.matches()) {
                String quote = opened.group(2);
                List<String> parts = new ArrayList<>(List.of(opened.group(3)));
                do {
                    if (++i == lines.size()) {
                        throw malformed(source, first + 1, "close its quote");
                    }
                    parts.add(lines.get(i));
                } while (closingQuote(lines.get(i), quote) < 0);
                parts.set(parts.size() - 1, lines.get(i).substring(0, closingQuote(lines.get(i), quote)));
                String value = String.join("\n", parts);
                values.put(opened.group(1), quote.equals("'") ? value : value.replace("\\\"", "\""));
                continue;
            }
            Matcher line = ASSIGNMENT.matcher(statement);
            if (line.matches()) {
                values.put(
                        line.group(1),
                        line.group(line.group(2) != null ? 2 : line.group(3) != null ? 3 : 4)
                                .strip());
            } else if (!statement.isEmpty() && !statement.startsWith("#")) {
                throw malformed(source, i + 1, "write NAME=value, or name the file .yaml if it is YAML");
            }
        }
        return new Variables(values);
    }

    /** The names of the variables in a text. */
    public static List<String> namesIn(String text) {
        return REFERENCE.matcher(text).results().map(found -> found.group(1)).toList();
    }

    /**
     * Makes each reference parse as part of one scalar, even in {@code [${CIDR}]}, without changing its length. One
     * that is a whole unindented line stands for lines of YAML, so its value has to go in before parsing.
     */
    String mask(String yaml) {
        return REFERENCE.matcher(yaml).replaceAll(found -> {
            boolean wholeLine = (found.start() == 0 || yaml.charAt(found.start() - 1) == '\n')
                    && (found.end() == yaml.length() || "\r\n".indexOf(yaml.charAt(found.end())) >= 0);
            return Matcher.quoteReplacement(wholeLine ? valueOf(found) : translate(found.group(), SYNTAX, STAND_INS));
        });
    }

    /** Less the references that are values, which parse once they are masked. One that begins a line may stand for more. */
    static String withoutValues(String yaml) {
        return REFERENCE.matcher(yaml).replaceAll(found -> {
            String before = yaml.substring(yaml.lastIndexOf('\n', found.start()) + 1, found.start());
            return before.isBlank() ? Matcher.quoteReplacement(found.group()) : "x";
        });
    }

    /** An unquoted value gets the type that it would have had in the rendered file. */
    JsonNode resolve(ScalarEvent scalar) {
        if (!scalar.getValue().contains("$")) {
            return Scalars.resolve(scalar);
        }
        String text = expand(scalar.getValue());
        boolean losesQuotes = unquoted
                && REFERENCE
                        .matcher(translate(scalar.getValue(), STAND_INS, SYNTAX))
                        .matches();
        if (!scalar.isPlain() && !losesQuotes) {
            return TextNode.valueOf(text);
        }
        // Aliases are left out, because each value would get an allowance of its own for them.
        if (!text.isEmpty() && "[{\"'".indexOf(text.charAt(0)) >= 0 && !text.contains("&")) {
            try {
                return Source.of("", "value: " + text).objects().get(0).path("value");
            } catch (ManifestException notYaml) {
                return TextNode.valueOf(text);
            }
        }
        return Scalars.resolve(text);
    }

    String expand(String text) {
        return text.contains("$")
                ? REFERENCE
                        .matcher(translate(text, STAND_INS, SYNTAX))
                        .replaceAll(found -> Matcher.quoteReplacement(valueOf(found)))
                : text;
    }

    /** As in clusterctl, a default also replaces an empty value. String functions such as {@code ${A/x/y}} are not run. */
    private String valueOf(MatchResult reference) {
        String value = values.get(reference.group(1));
        if (reference.group(2) == null) {
            return value == null ? reference.group() : value;
        }
        Matcher fallback = DEFAULT.matcher(reference.group(2));
        if (!fallback.matches()) {
            return reference.group();
        }
        return value == null || value.isEmpty() ? expand(fallback.group(1)) : value;
    }

    /** -1 if the line has none. A backslash escapes only a double quote. */
    private static int closingQuote(String line, String quote) {
        return (quote.equals("'") ? line : line.replace("\\\\", "..").replace("\\\"", "..")).indexOf(quote);
    }

    private static String translate(String text, String from, String to) {
        String translated = text;
        for (int i = 0; i < from.length(); i++) {
            translated = translated.replace(from.charAt(i), to.charAt(i));
        }
        return translated;
    }

    private static ManifestException malformed(Source source, int line, String remedy) {
        return new ManifestException(
                ManifestException.Kind.SYNTAX,
                source.name(),
                new Position(line, 1),
                "this does not set a variable; " + remedy);
    }
}
