package io.zonewarden.cli.common;

import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lines up rows of equal length in columns. */
public final class Table {
    private Table() {}

    public static List<String> lines(List<List<String>> rows) {
        List<List<String>> cells = rows.stream()
                .map(row -> row.stream().map(Text::printable).toList())
                .toList();
        String format = IntStream.range(0, cells.isEmpty() ? 0 : cells.get(0).size())
                .map(column -> cells.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + (width + 2) + "s")
                .collect(Collectors.joining());
        return cells.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .toList();
    }
}
