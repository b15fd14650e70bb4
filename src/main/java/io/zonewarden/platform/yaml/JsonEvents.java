package io.zonewarden.platform.yaml;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.ManifestException.Kind;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.MappingEndEvent;
import org.yaml.snakeyaml.events.MappingStartEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.events.SequenceEndEvent;
import org.yaml.snakeyaml.events.SequenceStartEvent;
import org.yaml.snakeyaml.events.StreamEndEvent;

/** One JSON value, or several in a row, as YAML events. A YAML parser would refuse JSON's tabs and some of its escapes. */
final class JsonEvents implements Supplier<Event> {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Limits.VALUE_CHARACTERS)
                    .build())
            .build();

    private final JsonParser parser;

    JsonEvents(Reader text) throws IOException {
        parser = FACTORY.createParser(text);
    }

    /** Whether the text opens with a bracket and is JSON. YAML in flow style opens with one too, but its file is not named .json. */
    static boolean isJson(Reader text, boolean namedJson) throws IOException {
        try (JsonParser parser = FACTORY.createParser(text)) {
            JsonToken first = parser.nextToken();
            if (first == null || !first.isStructStart()) {
                return false;
            }
            while (!namedJson && parser.currentToken() != null) {
                parser.skipChildren().nextToken();
            }
            return true;
        } catch (JsonProcessingException e) {
            return e instanceof StreamConstraintsException;
        }
    }

    @Override
    public Event get() {
        try {
            JsonToken token = parser.nextToken();
            Mark at = mark(parser.currentTokenLocation());
            if (token == null) {
                return new StreamEndEvent(at, at);
            }
            return switch (token) {
                case START_OBJECT -> new MappingStartEvent(null, null, true, at, at, FlowStyle.FLOW);
                case START_ARRAY -> new SequenceStartEvent(null, null, true, at, at, FlowStyle.FLOW);
                case END_OBJECT -> new MappingEndEvent(at, at);
                case END_ARRAY -> new SequenceEndEvent(at, at);
                case FIELD_NAME, VALUE_STRING ->
                    new ScalarEvent(null, null, null, parser.getText(), at, at, ScalarStyle.DOUBLE_QUOTED);
                default -> new ScalarEvent(null, null, null, parser.getText(), at, at, ScalarStyle.PLAIN);
            };
        } catch (StreamConstraintsException e) {
            throw new ManifestException(
                    Kind.LIMIT, Position.of(mark(parser.currentLocation())), "a key or value is too long; shorten it");
        } catch (JsonProcessingException e) {
            // What follows these words is advice on Jackson's own settings.
            String problem = e.getOriginalMessage().split(" \\((for|start marker|not recognized)|: enable ")[0];
            throw new ManifestException(
                    Kind.SYNTAX,
                    Position.of(mark(e.getLocation() == null ? parser.currentLocation() : e.getLocation())),
                    "not valid JSON: " + Text.truncate(problem, 200)
                            + "; JSON has double quotes, no comments and no trailing comma");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Mark mark(JsonLocation location) {
        return new Mark(
                "", 0, Math.max(0, location.getLineNr() - 1), Math.max(0, location.getColumnNr() - 1), new int[0], 0);
    }
}
