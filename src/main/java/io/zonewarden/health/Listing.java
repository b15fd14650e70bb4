package io.zonewarden.health;

import io.zonewarden.text.Text;
import java.util.List;
import java.util.stream.Collectors;

/** Keeps a message short, however large the Cluster. */
final class Listing {
    private static final int SHOWN = 5;
    private static final int MAX_ITEM = 320;

    private Listing() {}

    static String of(List<String> items) {
        return items.stream()
                        .limit(SHOWN)
                        .map(item -> Text.truncate(Text.printable(item), MAX_ITEM))
                        .collect(Collectors.joining(", "))
                + (items.size() > SHOWN ? " and " + (items.size() - SHOWN) + " more" : "");
    }
}
