package io.zonewarden.cli.common;

/** The formats of a command that can also write a page. */
public enum PageFormat {
    TEXT,
    JSON,
    HTML
}
