package io.zonewarden.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;

/** The chart of docs/performance.md. */
final class BarChart {
    private BarChart() {}

    static void write(Path file, String title, Map<String, Double> bars) throws IOException {
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="680" height="%d" font-family="sans-serif" font-size="14">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="12" y="24" font-weight="bold">%s</text>
                """.formatted(50 + 30 * bars.size(), title));
        double most = Collections.max(bars.values());
        int top = 40;
        for (Map.Entry<String, Double> bar : bars.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .toList()) {
            int width = (int) Math.round(430 * bar.getValue() / most);
            String colour = bar.getKey().startsWith("Zonewarden") ? "#1f6feb" : "#9aa4af";
            svg.append("""
                    <text x="165" y="%1$d" text-anchor="end">%2$s</text>
                    <rect x="175" y="%3$d" width="%4$d" height="22" fill="%5$s"/>
                    <text x="%6$d" y="%1$d">%7$s</text>
                    """.formatted(
                    top + 16, bar.getKey(), top, width, colour, 181 + width, Samples.number(0, bar.getValue())));
            top += 30;
        }
        Files.writeString(file, svg + "</svg>\n");
    }
}
