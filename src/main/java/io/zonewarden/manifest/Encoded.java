package io.zonewarden.manifest;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;

/** A source's bytes, known to be valid UTF-8 or UTF-16. They are decoded as they are read, to keep memory low. */
final class Encoded {
    private static final char BYTE_ORDER_MARK = 0xFEFF;

    private final byte[] bytes;
    private final Charset charset;

    Encoded(byte[] bytes) {
        this.bytes = bytes;
        this.charset = charsetOf(bytes);
        requireValid();
    }

    /** The text, without its byte order mark. */
    BufferedReader open() {
        BufferedReader reader = new BufferedReader(new InputStreamReader(new ByteArrayInputStream(bytes), charset));
        try {
            reader.mark(1);
            if (reader.read() != BYTE_ORDER_MARK) {
                reader.reset();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return reader;
    }

    boolean opensWithBracket() throws IOException {
        try (Reader reader = open()) {
            int first = reader.read();
            while (Character.isWhitespace(first)) {
                first = reader.read();
            }
            return first == '{' || first == '[';
        }
    }

    /** The start of each line in a range, for telling a template from a typing error. */
    String excerpt(int firstLine, int lastLine) {
        StringBuilder excerpt = new StringBuilder();
        try (Reader reader = open()) {
            int line = 1;
            int column = 0;
            for (int c = reader.read(); c >= 0 && line <= lastLine; c = reader.read()) {
                if (line >= firstLine && column++ < 1000) {
                    excerpt.append((char) c);
                }
                if (c == '\n') {
                    line++;
                    column = 0;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return excerpt.toString();
    }

    /** Without a mark, UTF-16 shows in the zero byte of its first character, which YAML requires to be ASCII. */
    private static Charset charsetOf(byte[] bytes) {
        if (bytes.length < 2) {
            return StandardCharsets.UTF_8;
        }
        if ((bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF) || bytes[0] == 0) {
            return StandardCharsets.UTF_16BE;
        }
        boolean littleEndian = (bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE) || bytes[1] == 0;
        return littleEndian ? StandardCharsets.UTF_16LE : StandardCharsets.UTF_8;
    }

    private void requireValid() {
        CharsetDecoder decoder = charset.newDecoder();
        ByteBuffer input = ByteBuffer.wrap(bytes);
        CharBuffer chunk = CharBuffer.allocate(4096);
        int line = 1;
        int column = 1;
        CoderResult result;
        do {
            result = decoder.decode(input, chunk.clear(), true);
            char[] characters = chunk.array();
            for (int i = 0; i < chunk.position(); i++) {
                if (characters[i] == 0) {
                    throw notText(new Position(line, column));
                }
                line += characters[i] == '\n' ? 1 : 0;
                column = characters[i] == '\n' ? 1 : column + 1;
            }
        } while (result.isOverflow());
        if (result.isError()) {
            throw notText(new Position(line, column));
        }
    }

    private static ManifestException notText(Position position) {
        return new ManifestException(
                ManifestException.Kind.SYNTAX, position, "the encoding is neither UTF-8 nor UTF-16; save it as UTF-8");
    }
}
