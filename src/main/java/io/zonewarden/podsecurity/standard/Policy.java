package io.zonewarden.podsecurity.standard;

/** A level at a version. It prints as Kubernetes prints it: restricted:latest. */
public record Policy(Level level, Version version) {
    public static final Policy PRIVILEGED = new Policy(Level.PRIVILEGED, Version.LATEST);

    @Override
    public String toString() {
        return level + ":" + version;
    }
}
