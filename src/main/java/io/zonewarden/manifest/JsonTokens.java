package io.zonewarden.manifest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.zonewarden.manifest.ManifestException.Kind;
import io.zonewarden.text.Text;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.function.Supplier;

/** One JSON value, or several in a row, as tokens. A YAML parser would refuse JSON's tabs and some of its escapes. */
final class JsonTokens implements Supplier<Token> {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Limits.VALUE_CHARACTERS)
                    .build())
            .build();

    private final JsonParser parser;

    JsonTokens(Reader text) throws IOException {
        parser = FACTORY.createParser(text);
    }

    /** False for YAML in flow style, which also opens with a bracket. */
    static boolean isJson(Reader text) throws IOException {
        try (JsonParser parser = FACTORY.createParser(text)) {
            while (parser.nextToken() != null) {
                parser.skipChildren();
            }
            return true;
        } catch (JsonProcessingException e) {
            return e instanceof StreamConstraintsException;
        }
    }

    @Override
    public Token get() {
        try {
            JsonToken token = parser.nextToken();
            Position position = position(parser.currentTokenLocation());
            if (token == null || token.isStructEnd()) {
                return Token.of(Token.Type.END, position, "");
            }
            if (token.isStructStart()) {
                return Token.of(
                        token == JsonToken.START_OBJECT ? Token.Type.MAPPING : Token.Type.SEQUENCE, position, "");
            }
            String text = parser.getText();
            JsonNode value = token.isNumeric() || token.isBoolean() || token == JsonToken.VALUE_NULL
                    ? Scalars.resolve(text)
                    : TextNode.valueOf(text);
            return new Token(Token.Type.SCALAR, position, "", text, value);
        } catch (StreamConstraintsException e) {
            throw new ManifestException(
                    Kind.LIMIT, position(parser.currentLocation()), "a key or value is too long; shorten it");
        } catch (JsonProcessingException e) {
            // What follows these words is advice on Jackson's own settings.
            String problem = e.getOriginalMessage().split(" \\((for|start marker|not recognized)|: enable ")[0];
            throw new ManifestException(
                    Kind.SYNTAX,
                    position(e.getLocation() == null ? parser.currentLocation() : e.getLocation()),
                    "not valid JSON: " + Text.truncate(problem, 200)
                            + "; JSON has double quotes, no comments and no trailing comma");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Position position(JsonLocation location) {
        return new Position(Math.max(1, location.getLineNr()), Math.max(1, location.getColumnNr()));
    }
}
