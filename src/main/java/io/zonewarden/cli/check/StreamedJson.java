package io.zonewarden.cli.check;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import io.zonewarden.platform.json.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/** An indented JSON document, written piece by piece, in ASCII so that no value can drive a terminal. */
final class StreamedJson {
    interface Piece {
        void writeTo(JsonGenerator json) throws IOException;
    }

    private final JsonGenerator json;

    StreamedJson(PrintWriter out) {
        try {
            json = Json.MAPPER
                    .createGenerator(out)
                    .enable(JsonWriteFeature.ESCAPE_NON_ASCII.mappedFeature())
                    .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                    .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM)
                    .setPrettyPrinter(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                                    .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                                    .withArrayEmptySeparator(""))
                            .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void write(Piece piece) {
        try {
            piece.writeTo(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes the last piece, and closes the outermost object. */
    void finish(Piece piece) {
        write(piece);
        write(end -> {
            end.writeEndObject();
            end.writeRaw(System.lineSeparator());
            end.close();
        });
    }
}
