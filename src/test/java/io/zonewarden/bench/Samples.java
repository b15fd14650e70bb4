package io.zonewarden.bench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Measurements by name, one a round. */
final class Samples {
    private final Map<List<String>, List<Double>> values = new HashMap<>();

    void add(double value, String... name) {
        values.computeIfAbsent(List.of(name), absent -> new ArrayList<>()).add(value);
    }

    double median(String... name) {
        List<Double> sorted = sorted(name);
        return sorted.get(sorted.size() / 2);
    }

    /** "median (lowest–highest)". */
    String spread(int decimals, String... name) {
        List<Double> sorted = sorted(name);
        return number(decimals, median(name)) + " (" + number(decimals, sorted.get(0)) + "–"
                + number(decimals, sorted.get(sorted.size() - 1)) + ")";
    }

    static String number(int decimals, double value) {
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }

    static void header(String... cells) {
        System.out.println();
        row(cells);
        System.out.println("|" + "---|".repeat(cells.length));
    }

    static void row(String... cells) {
        System.out.println("| " + String.join(" | ", cells) + " |");
    }

    private List<Double> sorted(String... name) {
        return values.get(List.of(name)).stream().sorted().toList();
    }
}
