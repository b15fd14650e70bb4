package io.zonewarden.zonalpool;

import io.zonewarden.platform.text.NameSyntax;
import io.zonewarden.platform.text.Text;
import java.util.Locale;
import java.util.regex.Pattern;

/** Names and labels of children. A domain's name may be any text of up to 256 characters; theirs may not. */
final class ChildNames {
    static final String POOL = "zonewarden.io/pool";
    /** As a label, a valid value that stands for the domain. As an annotation, its exact name. */
    static final String DOMAIN = "zonewarden.io/domain";

    /** Cluster API uses a MachineDeployment's name as a label value. */
    private static final int MAX_LENGTH = 63;

    private static final int DIGITS = 10;
    /** A plain name that ends like a hashed one is hashed too, so that the two sorts never meet. */
    private static final Pattern HASHED = Pattern.compile("(.*-)?[0-9a-f]{" + DIGITS + "}");

    private ChildNames() {}

    static String name(String pool, String domain) {
        String plain = pool + "-" + domain;
        boolean usable = plain.length() <= MAX_LENGTH
                && NameSyntax.isDnsLabel(domain)
                && !HASHED.matcher(domain).matches();
        return usable ? plain : hashed(plain, pool + "/" + domain);
    }

    static String label(String domain) {
        return NameSyntax.isLabelValue(domain) && !HASHED.matcher(domain).matches() ? domain : hashed(domain, domain);
    }

    private static String hashed(String readable, String identity) {
        String slug = readable.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
        String start = slug.substring(0, Math.min(slug.length(), MAX_LENGTH - DIGITS - 1))
                .replaceAll("^-|-$", "");
        return (start.isEmpty() ? "" : start + "-") + Text.digest(identity, DIGITS);
    }
}
