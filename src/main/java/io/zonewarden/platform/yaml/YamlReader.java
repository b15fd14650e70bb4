package io.zonewarden.platform.yaml;

import java.io.Reader;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * SnakeYAML's reader, with two things that YAML allows and its scanner refuses: a tab between tokens, and a byte order
 * mark before a later document. The scanner peeks to find tokens but copies values by other means, so they keep tabs.
 */
final class YamlReader extends StreamReader {
    static final int BYTE_ORDER_MARK = 0xFEFF;

    private int lastLineWithContent = -1;

    YamlReader(Reader text) {
        super(text);
    }

    static ManifestException tooLong(Position position) {
        return new ManifestException(
                ManifestException.Kind.LIMIT,
                position,
                "a value or comment is longer than " + Limits.VALUE_CHARACTERS + " characters; shorten it");
    }

    Position position() {
        return new Position(getLine() + 1, getColumn() + 1);
    }

    @Override
    public int peek() {
        while (getLine() != lastLineWithContent && super.peek() == BYTE_ORDER_MARK) {
            forward();
        }
        if (super.peek() > ' ') {
            lastLineWithContent = getLine();
        }
        return peek(0);
    }

    @Override
    public int peek(int ahead) {
        if (getDocumentIndex() + ahead > Limits.VALUE_CHARACTERS) {
            throw tooLong(position());
        }
        int c = super.peek(ahead);
        return c == '\t' && getLine() == lastLineWithContent ? ' ' : c;
    }
}
