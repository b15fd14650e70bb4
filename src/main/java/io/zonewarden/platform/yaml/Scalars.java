package io.zonewarden.platform.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Tag;

/** Types an unquoted scalar as kubectl does: YAML 1.1, so {@code yes} is true and {@code 0644} is 420. */
final class Scalars {
    private static final int LONGEST_NUMBER = 64;
    private static final Set<String> TYPED_TAGS =
            Set.of(Tag.BOOL.getValue(), Tag.INT.getValue(), Tag.FLOAT.getValue(), Tag.NULL.getValue());
    private static final Pattern INTEGER =
            Pattern.compile("([-+]?)(?:0[xX](\\p{XDigit}{1,15})|0[oO]?([0-7]{1,20})|(0|[1-9]\\d{0,17}))");
    private static final Pattern FRACTION = Pattern.compile("[-+]?(\\.\\d+|\\d+(\\.\\d*)?)([eE][-+]?\\d+)?");

    private Scalars() {}

    static JsonNode resolve(ScalarEvent scalar) {
        String text = scalar.getValue();
        if (scalar.getTag() == null ? !scalar.isPlain() : !TYPED_TAGS.contains(scalar.getTag())) {
            return TextNode.valueOf(text);
        }
        return resolve(text);
    }

    static JsonNode resolve(String text) {
        return switch (text) {
            case "", "~", "null", "Null", "NULL" -> NullNode.getInstance();
            case "true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON" -> BooleanNode.TRUE;
            case "false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF" -> BooleanNode.FALSE;
            default ->
                text.length() <= LONGEST_NUMBER && "0123456789+-.".indexOf(text.charAt(0)) >= 0
                        ? numberOrText(text)
                        : TextNode.valueOf(text);
        };
    }

    /** kubectl sends 3.0 as 3, and Jackson's nodes are equal only within one width. */
    private static JsonNode number(double value) {
        return value == Math.rint(value) && Math.abs(value) < 1e15 ? number((long) value) : DoubleNode.valueOf(value);
    }

    private static JsonNode number(long value) {
        return value == (int) value ? IntNode.valueOf((int) value) : LongNode.valueOf(value);
    }

    private static JsonNode numberOrText(String text) {
        String digits = text.replace("_", "");
        Matcher integer = INTEGER.matcher(digits);
        if (integer.matches()) {
            int group = integer.group(2) != null ? 2 : integer.group(3) != null ? 3 : 4;
            int radix = group == 2 ? 16 : group == 3 ? 8 : 10;
            return number(Long.parseLong(integer.group(1) + integer.group(group), radix));
        }
        double fraction = FRACTION.matcher(digits).matches() ? Double.parseDouble(digits) : Double.NaN;
        return Double.isFinite(fraction) ? number(fraction) : TextNode.valueOf(text);
    }
}
