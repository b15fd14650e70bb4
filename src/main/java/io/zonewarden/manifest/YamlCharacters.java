package io.zonewarden.manifest;

import io.zonewarden.manifest.ManifestException.Kind;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Feeds SnakeYAML's scanner in place of its own reader, which takes quadratic time on a long value. It also lets
 * through two things that YAML allows and the scanner refuses: a tab between tokens, and a byte order mark before a
 * later document.
 */
final class YamlCharacters extends StreamReader {
    /** A tab after a line's indentation. The scanner is shown a space, and values keep the tab. */
    private static final int INNER_TAB = -1;

    private static final int BYTE_ORDER_MARK = 0xFEFF;
    private static final int[] NO_SNIPPET = {};

    private final Reader input;
    private final char[] chunk = new char[4096];
    private int[] window = new int[2 * chunk.length];
    private int start;
    private int end;
    private boolean exhausted;
    private boolean indenting = true;
    private int index;
    private int valueStart;
    private int line;
    private int column;

    YamlCharacters(Reader input) {
        super("");
        this.input = input;
    }

    /** Begins anew the count of characters that one value may have. */
    void startValue() {
        valueStart = index;
    }

    Position position() {
        return new Position(line + 1, column + 1);
    }

    @Override
    public int peek() {
        return peek(0);
    }

    @Override
    public int peek(int ahead) {
        if (start + ahead >= end && !fill(ahead)) {
            return 0;
        }
        int c = window[start + ahead];
        return c == INNER_TAB ? ' ' : c;
    }

    @Override
    public String prefix(int length) {
        fill(length);
        int count = Math.min(length, end - start);
        StringBuilder text = new StringBuilder(count);
        for (int i = start; i < start + count; i++) {
            text.appendCodePoint(window[i] == INNER_TAB ? '\t' : window[i]);
        }
        return text.toString();
    }

    @Override
    public String prefixForward(int length) {
        String text = prefix(length);
        forward(length);
        return text;
    }

    @Override
    public void forward() {
        forward(1);
    }

    @Override
    public void forward(int length) {
        fill(length);
        for (int i = 0; i < length && start < end; i++) {
            int c = window[start++];
            index++;
            if (c == '\n' || (c == '\r' && (start == end || window[start] != '\n')) || isUnicodeBreak(c)) {
                line++;
                column = 0;
            } else if (c == INNER_TAB || isPrintable(c)) {
                column++;
            } else {
                throw new ManifestException(
                        Kind.SYNTAX,
                        position(),
                        String.format(Locale.ROOT, "YAML does not allow the control character U+%04X; remove it", c));
            }
        }
    }

    @Override
    public Mark getMark() {
        return new Mark("", index, line, column, NO_SNIPPET, 0);
    }

    @Override
    public int getIndex() {
        return index;
    }

    @Override
    public int getLine() {
        return line;
    }

    @Override
    public int getColumn() {
        return column;
    }

    private static boolean isUnicodeBreak(int c) {
        return c == 0x85 || c == 0x2028 || c == 0x2029;
    }

    /** Whether there is a character that far ahead. */
    private boolean fill(int ahead) {
        while (start + ahead >= end && !exhausted) {
            if (index - valueStart + ahead > Limits.VALUE_CHARACTERS) {
                throw new ManifestException(
                        Kind.LIMIT,
                        position(),
                        "a value or comment is longer than " + Limits.VALUE_CHARACTERS + " characters; shorten it");
            }
            makeRoom();
            try {
                readChunk();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return start + ahead < end;
    }

    private void makeRoom() {
        if (end + chunk.length > window.length) {
            int held = end - start;
            int[] target = 2 * held + chunk.length > window.length ? new int[2 * held + chunk.length] : window;
            System.arraycopy(window, start, target, 0, held);
            window = target;
            start = 0;
            end = held;
        }
    }

    private void readChunk() throws IOException {
        int count = input.read(chunk, 0, chunk.length - 1);
        exhausted = count < 0;
        if (count > 0 && Character.isHighSurrogate(chunk[count - 1])) {
            chunk[count++] = (char) input.read();
        }
        int i = 0;
        while (i < count) {
            int c = Character.codePointAt(chunk, i, count);
            i += Character.charCount(c);
            if (c != BYTE_ORDER_MARK || !indenting) {
                window[end++] = c == '\t' && !indenting ? INNER_TAB : c;
                indenting = c == '\n' || c == '\r' || (indenting && (c == ' ' || c == '\t'));
            }
        }
    }
}
