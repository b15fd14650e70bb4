package io.zonewarden.cli.common;

import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What our self-contained pages share. They have no script, and load nothing. */
public final class Html {
    private static final String PAGE = """
            <!DOCTYPE html>
            <html lang="en">
            <head>
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>%s</title>
            <style>
            :root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif; }
            body { margin: 24px; }
            h1 { font-size: 22px; margin: 0 0 8px; }
            h2 { font-size: 17px; margin: 24px 0 6px; }
            table { border-collapse: collapse; }
            th, td { padding: 3px 10px; text-align: left; border-bottom: 1px solid #8883; }
            .no { color: #d63a3a; font-weight: 700; }
            .unknown { color: #b47500; font-weight: 700; }
            .skipped, .note { color: GrayText; }
            %s</style>
            </head>
            <body>
            %s</body>
            </html>""";

    private Html() {}

    public static String page(String title, String style, String body) {
        return PAGE.formatted(escape(title), style, body);
    }

    /** @param rows of plain text, the headings first */
    public static String table(List<List<String>> rows) {
        return "<table>\n<thead>" + row("th", rows.get(0)) + "</thead>\n<tbody>\n"
                + join(rows.stream().skip(1), cells -> row("td", cells)) + "</tbody>\n</table>\n";
    }

    public static <T> String join(Stream<T> items, Function<T, String> html) {
        return items.map(html).collect(Collectors.joining());
    }

    /** For elements, and for attributes in double quotes. */
    public static String escape(String text) {
        return Text.printable(text)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }

    private static String row(String tag, List<String> cells) {
        return "<tr>" + join(cells.stream(), cell -> "<" + tag + ">" + escape(cell) + "</" + tag + ">") + "</tr>\n";
    }
}
