package io.zonewarden.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.manifest.ManifestException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A file or stream of YAML or JSON. It can be read more than once. Lists are opened and empty documents dropped.
 * Whatever goes wrong is a {@link ManifestException}. {@link Sources} finds those that a command line names.
 */
public final class Source {
    private static final int LINES_AROUND_AN_ERROR = 3;

    private interface Opener {
        InputStream open() throws IOException;
    }

    private final String name;
    private final Opener opener;
    private final boolean reopens;
    private byte @Nullable [] kept;

    private Source(String name, Opener opener, boolean reopens) {
        this.name = name;
        this.opener = opener;
        this.reopens = reopens;
    }

    public static Source of(Path file) {
        return new Source(file.toString(), () -> Files.newInputStream(file), Files.isRegularFile(file));
    }

    /** The stream is read, and closed, when the source first is. */
    public static Source of(String name, InputStream stream) {
        return new Source(name, () -> stream, false);
    }

    public static Source of(String name, String text) {
        Source source = of(name, InputStream.nullInputStream());
        source.kept = text.getBytes(StandardCharsets.UTF_8);
        return source;
    }

    public String name() {
        return name;
    }

    /** Every document at once, without positions. The trees are the caller's to change. */
    public List<JsonNode> objects() {
        List<JsonNode> objects = new ArrayList<>();
        read(document -> objects.add(document.root().deepCopy()));
        return objects;
    }

    /** One document at a time. Those before an error are delivered. */
    public void read(Consumer<Document> receiver) {
        try {
            parse(bytes(), receiver);
        } catch (ManifestException e) {
            throw new ManifestException(e.kind(), name, e.position(), e.problem());
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    static ManifestException unreadable(String name, IOException cause) {
        String problem = cause instanceof NoSuchFileException
                ? "no such file or folder; check the path"
                : cause instanceof AccessDeniedException
                        ? "permission denied; make it readable"
                        : "cannot be read: " + cause.getMessage();
        return new ManifestException(Kind.UNREADABLE, name, Position.START, problem);
    }

    private byte[] bytes() throws IOException {
        byte[] bytes = kept;
        if (bytes == null) {
            try (InputStream stream = opener.open()) {
                bytes = stream.readNBytes(Limits.SOURCE_BYTES + 1);
            }
            kept = reopens ? null : bytes;
        }
        if (bytes.length > Limits.SOURCE_BYTES) {
            throw new ManifestException(
                    Kind.LIMIT, Position.START, "larger than " + Limits.SOURCE_MEBIBYTES + " MiB; split it");
        }
        return bytes;
    }

    private void parse(byte[] bytes, Consumer<Document> receiver) throws IOException {
        if (endsWith(".erb")) {
            throw new ManifestException(Kind.TEMPLATE, Position.START, Template.ERB.advice());
        }
        Encoded text = new Encoded(bytes);
        boolean json = text.opensWithBracket() && (endsWith(".json") || JsonTokens.isJson(text.open()));
        try {
            new Composer(json ? new JsonTokens(text.open()) : new YamlTokens(text.open()), receiver).run();
        } catch (ManifestException e) {
            throw e.kind() == Kind.SYNTAX ? withLikelyCause(e, text) : e;
        }
    }

    /** A parser reports where it gave up, which is often just after what a person would call the mistake. */
    private static ManifestException withLikelyCause(ManifestException failure, Encoded text) {
        Position position = failure.position();
        String near = text.excerpt(position.line() - LINES_AROUND_AN_ERROR, position.line());
        String problem = " (" + failure.problem() + ")";
        return Template.in(near)
                .map(template -> new ManifestException(Kind.TEMPLATE, position, template.advice() + problem))
                .or(() -> Leftover.in(near)
                        .map(leftover -> new ManifestException(Kind.SYNTAX, position, leftover.advice() + problem)))
                .orElse(failure);
    }

    private boolean endsWith(String extension) {
        return name.toLowerCase(Locale.ROOT).endsWith(extension);
    }
}
