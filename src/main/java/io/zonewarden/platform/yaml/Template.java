package io.zonewarden.platform.yaml;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** Template languages that get left in manifests. None is ever run. */
public enum Template {
    ERB(
            "<%",
            "this is an ERB template, and ERB is never run; render it first: erb cluster.yml.erb | zonewarden check -"),
    VARIABLES(
            "\\$\\{[A-Za-z_]|^\\$[A-Z_]\\w*$",
            "this is a template with unrendered ${VAR} variables; render it first:"
                    + " clusterctl generate yaml --from FILE | zonewarden check -"),
    BRACES(
            "\\{\\{",
            "this is a template with unrendered {{ }} actions; render it first: helm template CHART | zonewarden check -");

    private final Pattern marker;
    private final String advice;

    Template(String marker, String advice) {
        this.marker = Pattern.compile(marker);
        this.advice = advice;
    }

    public static Optional<Template> in(CharSequence text) {
        return Arrays.stream(values())
                .filter(template -> template.marker.matcher(text).find())
                .findFirst();
    }

    public String advice() {
        return advice;
    }
}
