package io.zonewarden.platform.text;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** Small pieces of wording that every capability needs. */
public final class Text {
    private static final int LISTED = 5;
    private static final int MAX_ITEM = 320;

    private Text() {}

    /** Escapes whatever could start a new line, drive a terminal or reorder what a reader sees. */
    public static String printable(String text) {
        int first = 0;
        while (first < text.length() && !isUnsafe(text.charAt(first))) {
            first++;
        }
        if (first == text.length()) {
            return text;
        }
        StringBuilder escaped = new StringBuilder(text.length() + 16).append(text, 0, first);
        for (int i = first; i < text.length(); i++) {
            char c = text.charAt(i);
            if (isUnsafe(c)) {
                escaped.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }

    /** Cuts text to at most {@code limit} characters, and shows that it did. */
    public static String truncate(String text, int limit) {
        if (text.length() <= limit) {
            return text;
        }
        int end = limit - 3;
        return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end) + "...";
    }

    /** "1 Machine", "3 Machines". */
    public static String count(long amount, String noun) {
        return amount + " " + noun + (amount == 1 ? "" : "s");
    }

    /** The first five items and a count of the rest, which keeps a message short however large the Cluster. */
    public static String list(List<String> items) {
        return items.stream()
                        .limit(LISTED)
                        .map(item -> truncate(printable(item), MAX_ITEM))
                        .collect(Collectors.joining(", "))
                + (items.size() > LISTED ? " and " + (items.size() - LISTED) + " more" : "");
    }

    /** A duration as Kubernetes writes one, to the second: 1h30m, 45s. */
    public static String duration(Duration duration) {
        String written = (duration.toHours() > 0 ? duration.toHours() + "h" : "")
                + (duration.toMinutesPart() > 0 ? duration.toMinutesPart() + "m" : "")
                + (duration.toSecondsPart() > 0 ? duration.toSecondsPart() + "s" : "");
        return written.isEmpty() ? "0s" : written;
    }

    /** The first hex digits of the text's SHA-256, for names that must be short and stable. */
    public static String digest(String text, int digits) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(hash).substring(0, digits);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }

    private static boolean isUnsafe(char c) {
        if (c >= ' ' && c <= '~') {
            return false;
        }
        int type = Character.getType(c);
        return type == Character.CONTROL
                || type == Character.FORMAT
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }
}
