package io.zonewarden.platform.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.yaml.ManifestException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A file or stream of YAML or JSON. It can be read more than once. Lists are opened and empty documents dropped.
 * Whatever goes wrong is a {@link ManifestException}. {@link Sources} finds those that a command line names.
 */
public final class Source {
    private static final int LINES_AROUND_AN_ERROR = 3;

    /** Opens the bytes of a source. */
    public interface Opener {
        InputStream open() throws IOException;
    }

    private final String name;
    private final Opener opener;
    private final Optional<Path> file;
    private final boolean inFolder;
    private byte @Nullable [] kept;
    private int maxMebibytes = Limits.SOURCE_MEBIBYTES;

    private Source(String name, Opener opener, Optional<Path> file, boolean inFolder) {
        this.name = name;
        this.opener = opener;
        this.file = file;
        this.inFolder = inFolder;
    }

    public static Source of(Path file) {
        return of(file, false);
    }

    static Source of(Path file, boolean inFolder) {
        return new Source(
                file.toString(),
                () -> Files.newInputStream(file),
                Optional.of(file).filter(Files::isRegularFile),
                inFolder);
    }

    /** The stream is read, and closed, when the source first is. */
    public static Source of(String name, InputStream stream) {
        return from(name, () -> stream);
    }

    public static Source of(String name, String text) {
        Source source = of(name, InputStream.nullInputStream());
        source.kept = text.getBytes(StandardCharsets.UTF_8);
        return source;
    }

    /** The opener is called when the source is first read. */
    public static Source from(String name, Opener opener) {
        return new Source(name, opener, Optional.empty(), false);
    }

    /** A file that is packaged with the program. */
    public static Source resource(String name) {
        return from(name, () -> Objects.requireNonNull(Source.class.getResourceAsStream(name), name));
    }

    /** Empty for a stream, and for a file that is missing or is a pipe. */
    public Optional<Path> file() {
        return file;
    }

    /** Whether it was found in a folder, and not named itself. */
    public boolean inFolder() {
        return inFolder;
    }

    /** The first four million characters, unparsed. */
    public String head() {
        try {
            return new SourceText(bytes()).head();
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** Raises the limit on its size, for a caller that has the memory. */
    public Source upTo(int mebibytes) {
        maxMebibytes = mebibytes;
        return this;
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
        read(Optional.empty(), receiver);
    }

    /** Reads it as a clusterctl template. */
    public void read(Variables variables, Consumer<Document> receiver) {
        read(Optional.of(variables), receiver);
    }

    private void read(Optional<Variables> variables, Consumer<Document> receiver) {
        try {
            parse(bytes(), variables, receiver);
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
                bytes = stream.readNBytes((maxMebibytes << 20) + 1);
            }
            kept = file.isPresent() ? null : bytes;
        }
        if (bytes.length > maxMebibytes << 20) {
            throw new ManifestException(Kind.LIMIT, Position.START, "larger than " + maxMebibytes + " MiB; split it");
        }
        return bytes;
    }

    private void parse(byte[] bytes, Optional<Variables> variables, Consumer<Document> receiver) throws IOException {
        if (endsWith(".erb")) {
            throw new ManifestException(Kind.TEMPLATE, Position.START, Template.ERB.advice());
        }
        SourceText text = new SourceText(bytes);
        boolean json = JsonEvents.isJson(text.open(), endsWith(".json"));
        text.validate(!json);
        boolean masked = !json && variables.isPresent() && bytes.length <= Limits.VALUE_CHARACTERS;
        Reader reader = masked ? new StringReader(variables.orElseThrow().mask(text.head())) : text.open();
        try {
            new DocumentBuilder(json ? new JsonEvents(reader) : new YamlEvents(reader), variables, receiver).run();
        } catch (ManifestException e) {
            throw e.kind() == Kind.SYNTAX ? withLikelyCause(e, text, masked) : e;
        }
    }

    /** A parser reports where it gave up, which is often just after what a person would call the mistake. */
    private static ManifestException withLikelyCause(ManifestException failure, SourceText text, boolean masked)
            throws IOException {
        Position position = failure.position();
        String near = text.excerpt(position.line() - LINES_AROUND_AN_ERROR, position.line());
        String problem = " (" + failure.problem() + ")";
        Optional<Template> template = Template.in(masked ? Variables.withoutValues(near) : near);
        if (template.isPresent()) {
            return new ManifestException(Kind.TEMPLATE, position, template.get().advice() + problem);
        }
        return PasteArtifact.in(near)
                .map(artifact -> new ManifestException(Kind.SYNTAX, position, artifact.advice() + problem))
                .orElse(failure);
    }

    private boolean endsWith(String extension) {
        return name.toLowerCase(Locale.ROOT).endsWith(extension);
    }
}
