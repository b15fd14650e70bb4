package io.zonewarden;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual true to the source. */
class ReferenceTest {
    private final String source =
            files("src/main/java", ".java").stream().map(ReferenceTest::read).collect(Collectors.joining());

    @Test
    void configurationListsEveryVariableAndNoOther() {
        assertThat(found("(?m)^\\| `(ZONEWARDEN_\\w+)`", read(Path.of("docs/configuration.md"))))
                .containsExactlyElementsOf(found("\"(ZONEWARDEN_\\w+)\"", source));
    }

    @Test
    void metricsListsEveryMetricAndNoOther() {
        Set<String> listed =
                found("(?m)^\\| `(zonewarden_\\w+?)(_total|(?<=duration)_seconds)?`", read(Path.of("docs/metrics.md")));

        assertThat(listed)
                .containsExactlyInAnyOrderElementsOf(found("\"(zonewarden\\.(?!io\")[a-z.]+)\"", source).stream()
                        .map(name -> name.replace('.', '_'))
                        .toList());
    }

    @Test
    void theReadmeListsEveryPage() {
        assertThat(found("\\]\\((docs/[\\w-]+\\.md)\\)", read(Path.of("README.md"))))
                .containsExactlyInAnyOrderElementsOf(
                        files("docs", ".md").stream().map(Path::toString).toList());
    }

    /** PlaygroundIT and SurveyCommandTest hold those two pages to what the commands print. */
    @Test
    void theReadmeShowsOnlyOutputThatIsTested() {
        String tested = read(Path.of("docs/tutorial.md")) + read(Path.of("docs/survey.md"));

        assertThat(found("(?s)```console\n(.*?)```", read(Path.of("README.md"))).stream()
                        .flatMap(String::lines))
                .isNotEmpty()
                .isSubsetOf(tested.lines().toList());
    }

    @Test
    void everyLinkLeadsSomewhere() {
        Stream.concat(Stream.of(Path.of("./README.md")), files("docs", ".md").stream())
                .forEach(page -> found("\\]\\((?!https?:)([^)\\s]+)\\)", read(page))
                        .forEach(link -> assertLeadsSomewhere(page, link)));
    }

    private static void assertLeadsSomewhere(Path page, String link) {
        String[] parts = link.split("#");
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        assertThat(target).as("%s in %s", link, page).exists();
        if (parts.length > 1) {
            assertThat(found("(?m)^#+ (.*)$", read(target)))
                    .as("%s in %s", link, page)
                    .map(heading -> heading.toLowerCase(Locale.ROOT)
                            .replaceAll("[^\\w -]", "")
                            .replace(' ', '-'))
                    .contains(parts[1]);
        }
    }

    private static Set<String> found(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static List<Path> files(String folder, String ending) {
        try (Stream<Path> all = Files.walk(Path.of(folder))) {
            return all.filter(file -> file.toString().endsWith(ending)).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
