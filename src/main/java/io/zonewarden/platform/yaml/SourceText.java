package io.zonewarden.platform.yaml;

import com.fasterxml.jackson.core.JsonEncoding;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import io.zonewarden.platform.yaml.ManifestException.Kind;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.Locale;
import org.yaml.snakeyaml.reader.StreamReader;

/** A source's bytes as text. They are decoded again for each reading, to keep memory low. */
final class SourceText {
    private static final int LONGEST_EXCERPT_LINE = 1000;

    private final byte[] bytes;
    private final Charset charset;

    SourceText(byte[] bytes) throws IOException {
        IOContext context = new IOContext(null, null, null, null, ContentReference.unknown(), false);
        JsonEncoding encoding = new ByteSourceJsonBootstrapper(context, bytes, 0, bytes.length).detectEncoding();
        this.bytes = bytes;
        this.charset = Charset.forName(encoding.bits() == 16 ? encoding.getJavaName() : "UTF-8");
    }

    /** The text without its byte order mark. Bytes that do not decode become NUL, which {@link #validate} reports. */
    Reader open() throws IOException {
        PushbackReader reader = new PushbackReader(new InputStreamReader(
                new ByteArrayInputStream(bytes),
                charset.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).replaceWith("\0")));
        int first = reader.read();
        if (first >= 0 && first != YamlReader.BYTE_ORDER_MARK) {
            reader.unread(first);
        }
        return reader;
    }

    /** Refuses what the parsers would report without a position, or only after a long time. */
    void validate(boolean yaml) throws IOException {
        Reader reader = open();
        char[] chunk = new char[4096];
        int line = 1;
        int column = 1;
        int wordLength = 0;
        for (int count = reader.read(chunk); count >= 0; count = reader.read(chunk)) {
            for (int i = 0; i < count; i++) {
                char c = chunk[i];
                if (c == 0 || (yaml && !StreamReader.isPrintable(c) && !Character.isSurrogate(c))) {
                    throw new ManifestException(Kind.SYNTAX, new Position(line, column), problemWith(c));
                }
                wordLength = c <= ' ' || c == ',' ? 0 : wordLength + 1;
                if (yaml && wordLength > Limits.VALUE_CHARACTERS) {
                    throw YamlReader.tooLong(new Position(line, column - wordLength + 1));
                }
                line += c == '\n' ? 1 : 0;
                column = c == '\n' ? 1 : column + 1;
            }
        }
    }

    /** As much of the text as one value may have. */
    String head() throws IOException {
        char[] head = new char[Math.min(bytes.length, Limits.VALUE_CHARACTERS)];
        return new String(head, 0, Math.max(0, new BufferedReader(open()).read(head)));
    }

    /** The start of each line in a range. */
    String excerpt(int firstLine, int lastLine) throws IOException {
        StringBuilder excerpt = new StringBuilder();
        Reader reader = open();
        int line = 1;
        int column = 0;
        for (int c = reader.read(); c >= 0 && line <= lastLine; c = reader.read()) {
            if (line >= firstLine && column++ < LONGEST_EXCERPT_LINE) {
                excerpt.append((char) c);
            }
            if (c == '\n') {
                line++;
                column = 0;
            }
        }
        return excerpt.toString();
    }

    private static String problemWith(int character) {
        return character == 0
                ? "the encoding is neither UTF-8 nor UTF-16; save it as UTF-8"
                : String.format(Locale.ROOT, "YAML does not allow the control character U+%04X; remove it", character);
    }
}
