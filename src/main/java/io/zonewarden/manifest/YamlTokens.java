package io.zonewarden.manifest;

import com.fasterxml.jackson.databind.node.TextNode;
import io.zonewarden.manifest.ManifestException.Kind;
import io.zonewarden.text.Text;
import java.io.Reader;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;

/** SnakeYAML's events as tokens. Only its parser is used, so no tag can ever construct an object. */
final class YamlTokens implements Supplier<Token> {
    private static final Set<String> TYPED_TAGS = Set.of(
            "tag:yaml.org,2002:bool", "tag:yaml.org,2002:int", "tag:yaml.org,2002:float", "tag:yaml.org,2002:null");

    private final YamlCharacters characters;
    private final Parser parser;

    YamlTokens(Reader text) {
        characters = new YamlCharacters(text);
        parser = new ParserImpl(characters, new LoaderOptions());
    }

    @Override
    public Token get() {
        while (true) {
            Event event = nextEvent();
            Position position = position(event.getStartMark());
            String anchor = event instanceof NodeEvent node ? Objects.requireNonNullElse(node.getAnchor(), "") : "";
            Token token = switch (event.getEventId()) {
                case MappingStart -> Token.of(Token.Type.MAPPING, position, anchor);
                case SequenceStart -> Token.of(Token.Type.SEQUENCE, position, anchor);
                case MappingEnd, SequenceEnd, StreamEnd -> Token.of(Token.Type.END, position, anchor);
                case Alias -> Token.of(Token.Type.ALIAS, position, anchor);
                case Scalar -> scalar((ScalarEvent) event, position, anchor);
                case StreamStart, DocumentStart, DocumentEnd, Comment -> null;
            };
            if (token != null) {
                return token;
            }
        }
    }

    private static Token scalar(ScalarEvent event, Position position, String anchor) {
        String text = event.getValue();
        boolean typed = event.getTag() == null ? event.isPlain() : TYPED_TAGS.contains(event.getTag());
        Token.Type type = event.isPlain() && text.equals("<<") ? Token.Type.MERGE_KEY : Token.Type.SCALAR;
        return new Token(type, position, anchor, text, typed ? Scalars.resolve(text) : TextNode.valueOf(text));
    }

    private Event nextEvent() {
        characters.startValue();
        try {
            return parser.getEvent();
        } catch (MarkedYAMLException e) {
            throw new ManifestException(Kind.SYNTAX, position(e.getProblemMark()), "not valid YAML: " + explain(e));
        } catch (YAMLException | IllegalArgumentException | IndexOutOfBoundsException e) {
            // The scanner lets the last two out for some malformed escapes and directives.
            throw new ManifestException(
                    Kind.SYNTAX, characters.position(), "not valid YAML: check the escapes and tags on this line");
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
                        + position(failure.getContextMark()).line() + ")";
        return Text.truncate(problem, 200) + context + "; check the indentation and the quotes";
    }

    private static Position position(Mark mark) {
        return new Position(mark.getLine() + 1, mark.getColumn() + 1);
    }
}
