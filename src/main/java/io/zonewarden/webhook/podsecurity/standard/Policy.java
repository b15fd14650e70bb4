package io.zonewarden.webhook.podsecurity.standard;

/** A level at a version. It prints as Kubernetes prints it: restricted:latest. */
public record Policy(Level level, StandardVersion version) {
    public static final Policy PRIVILEGED = new Policy(Level.PRIVILEGED, StandardVersion.LATEST);

    @Override
    public String toString() {
        return level + ":" + version;
    }
}
