package io.zonewarden.platform.config;

/** Whether the service works on a cluster, or on the demo's in-memory state and never calls an API server. */
public enum RunMode {
    SERVE,
    DEMO;

    private static final String PROPERTY = "zonewarden.run-mode";

    /** A system property, because the command that sets it runs before the container that reads it exists. */
    public static RunMode current() {
        return valueOf(System.getProperty(PROPERTY, SERVE.name()));
    }

    public void select() {
        System.setProperty(PROPERTY, name());
    }
}
