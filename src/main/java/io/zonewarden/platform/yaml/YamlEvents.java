package io.zonewarden.platform.yaml;

import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.ManifestException.Kind;
import java.io.Reader;
import java.util.function.Supplier;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;

/** SnakeYAML's events, with its errors reworded. Only its parser is used, so no tag can ever construct an object. */
final class YamlEvents implements Supplier<Event> {
    private final YamlReader reader;
    private final Parser parser;

    YamlEvents(Reader text) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        reader = new YamlReader(text);
        parser = new ParserImpl(reader, options);
    }

    @Override
    public Event get() {
        // The reader's limit then applies to each value, so a List may be as long as its file.
        reader.resetDocumentIndex();
        try {
            return parser.getEvent();
        } catch (MarkedYAMLException e) {
            throw new ManifestException(Kind.SYNTAX, Position.of(e.getProblemMark()), "not valid YAML: " + explain(e));
        } catch (YAMLException | IllegalArgumentException | IndexOutOfBoundsException e) {
            // The scanner throws the last two for some malformed escapes and directives.
            throw new ManifestException(
                    Kind.SYNTAX, reader.position(), "not valid YAML: check the escapes and tags on this line");
        }
    }

    private static String explain(MarkedYAMLException failure) {
        String problem = String.valueOf(failure.getProblem());
        if (problem.contains("(TAB)")) {
            return "the line is indented with a tab; indent with spaces";
        }
        String context = failure.getContext() == null || failure.getContextMark() == null
                ? ""
                : " (" + failure.getContext() + " from line "
                        + Position.of(failure.getContextMark()).line() + ")";
        return Text.truncate(problem, 200) + context + "; check the indentation and the quotes";
    }
}
