package io.zonewarden.platform.yaml;

/** A source could not be read to its end. The message names the place, the cause and the remedy. */
public final class ManifestException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Kind {
        UNREADABLE,
        SYNTAX,
        TEMPLATE,
        LIMIT
    }

    private final Kind kind;
    private final transient Position position;
    private final String problem;

    ManifestException(Kind kind, Position position, String problem) {
        this(kind, "", position, problem);
    }

    ManifestException(Kind kind, String source, Position position, String problem) {
        super(source + (kind == Kind.UNREADABLE ? "" : ":" + position) + ": " + problem);
        this.kind = kind;
        this.position = position;
        this.problem = problem;
    }

    public Kind kind() {
        return kind;
    }

    public Position position() {
        return position;
    }

    /** The message without the place. */
    public String problem() {
        return problem;
    }
}
