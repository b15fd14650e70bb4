package io.zonewarden.platform.config;

import io.zonewarden.platform.text.Text;

/** A variable holds something that cannot be used. The message names it and the remedy. */
public final class ConfigurationException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ConfigurationException(String variable, String value, String remedy) {
        super(variable + "=\"" + Text.printable(value) + "\" is not valid: " + remedy);
    }
}
