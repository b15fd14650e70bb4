package io.zonewarden.platform.text;

import java.util.regex.Pattern;

/** Kubernetes' rules for names and labels. */
public final class NameSyntax {
    private static final Pattern DNS_LABEL = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
    private static final Pattern LABEL_VALUE = Pattern.compile("[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?");

    private NameSyntax() {}

    /** One part of a host name, or the name of a namespace. */
    public static boolean isDnsLabel(String text) {
        return DNS_LABEL.matcher(text).matches();
    }

    /** A label's value, unless it is empty, or the part of its key after the slash. */
    public static boolean isLabelValue(String text) {
        return LABEL_VALUE.matcher(text).matches();
    }
}
