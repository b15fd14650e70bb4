package io.zonewarden.platform.kube;

import io.fabric8.kubernetes.api.model.Quantity;
import java.util.regex.Pattern;

/** Kubernetes' amounts, such as 500m or 2Gi. */
public final class Quantities {
    /** A long exponent would take minutes to multiply out. */
    private static final Pattern PLAUSIBLE = Pattern.compile("[0-9.]{1,20}([a-zA-Z]{0,2}|[eE][-+]?\\d{1,2})");

    private Quantities() {}

    /** 0 for what is no amount. */
    public static double parse(String text) {
        try {
            return PLAUSIBLE.matcher(text).matches()
                    ? Quantity.parse(text).getNumericalAmount().doubleValue()
                    : 0;
        } catch (IllegalArgumentException notAnAmount) {
            return 0;
        }
    }
}
