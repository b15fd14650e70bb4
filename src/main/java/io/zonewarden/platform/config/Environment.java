package io.zonewarden.platform.config;

import io.zonewarden.platform.text.Durations;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Typed access to {@code ZONEWARDEN_*} variables. Blank means unset. It needs no running container, so the offline
 * commands read settings exactly as the service does.
 */
public record Environment(Map<String, String> variables) {
    public static Environment system() {
        return new Environment(System.getenv());
    }

    public Optional<String> text(String name) {
        return Optional.ofNullable(variables.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /** Items separated by commas or line breaks. */
    public List<String> list(String name) {
        return Arrays.stream(text(name).orElse("").split("[,\\n]"))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    public boolean flag(String name, boolean fallback) {
        return parsed(name, "use true or false", value -> switch (value.toLowerCase(Locale.ROOT)) {
                    case "true" -> Optional.of(true);
                    case "false" -> Optional.of(false);
                    default -> Optional.<Boolean>empty();
                })
                .orElse(fallback);
    }

    public Optional<Integer> integer(String name, int min, int max) {
        return parsed(name, "use a whole number from " + min + " to " + max, value -> {
            if (!value.matches("\\d{1,9}")) {
                return Optional.empty();
            }
            int number = Integer.parseInt(value);
            return number >= min && number <= max ? Optional.of(number) : Optional.empty();
        });
    }

    public Duration duration(String name, Duration fallback) {
        return parsed(
                        name,
                        "use a duration above zero, such as 30s, 10m or 1h30m",
                        value -> Durations.parse(value).filter(duration -> !duration.isZero()))
                .orElse(fallback);
    }

    /** The variable as {@code parser} reads it; empty when unset, and an error when the parser finds nothing. */
    public <T> Optional<T> parsed(String name, String remedy, Function<String, Optional<T>> parser) {
        return text(name)
                .map(value -> parser.apply(value).orElseThrow(() -> new ConfigurationException(name, value, remedy)));
    }

    /** Never shows the variables: some may be secrets. */
    @Override
    public String toString() {
        return "Environment";
    }
}
