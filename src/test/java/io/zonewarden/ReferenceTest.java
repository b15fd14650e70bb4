package io.zonewarden;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.testing.Yaml;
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
    private static final Path REFERENCE = Path.of("docs/reference.md");

    private final String source =
            files("src/main/java", ".java").stream().map(ReferenceTest::read).collect(Collectors.joining());

    @Test
    void theReferenceListsEveryVariableAndNoOther() {
        assertThat(found("(?m)^\\| `(ZONEWARDEN_\\w+)`", read(REFERENCE)))
                .containsExactlyElementsOf(found("\"(ZONEWARDEN_\\w+)\"", source));
    }

    @Test
    void theReferenceListsEveryMetricAndNoOther() {
        Set<String> listed = found("(?m)^\\| `(zonewarden_\\w+?)(_total|(?<=duration)_seconds)?`", read(REFERENCE));

        assertThat(listed)
                .containsExactlyInAnyOrderElementsOf(found("\"(zonewarden\\.(?!io\")[a-z.]+)\"", source).stream()
                        .map(name -> name.replace('.', '_'))
                        .toList());
    }

    @Test
    void theReferenceStarsThePublishedVariables() {
        assertThat(found("`(ZONEWARDEN_\\w+)` ★", read(REFERENCE)))
                .containsExactlyElementsOf(found("\"(ZONEWARDEN_\\w+)\"", sourceOf("cluster/state/Settings")));
    }

    @Test
    void theReferenceListsEveryDisruptionEventAndNoOther() {
        String table = read(REFERENCE).split("\\| Disruption \\|")[1].split("\n\n")[0];

        assertThat(found("`(\\w+)`", table))
                .containsExactlyElementsOf(found("\\(\"(\\w+)\"", sourceOf("resilience/disruption/EventReason")));
    }

    @Test
    void theReferenceListsEveryMark() {
        String section = read(REFERENCE).split("\n## Marks\n")[1].split("\n## ")[0];

        assertThat(found("`(zonewarden\\.io/[\\w-]+)`", section))
                .containsAll(found("\"(zonewarden\\.io/[\\w-]+)\"", sourceOf("cluster/capi/Marks")));
    }

    /** A FleetPolicy has all the fields of a PlacementPolicy. */
    @Test
    void thePolicyFieldsAreThoseOfTheCrd() throws IOException {
        JsonNode spec = Yaml.yaml(read(Path.of("k8s/crds/fleetpolicies.yaml")))
                .at("/spec/versions/0/schema/openAPIV3Schema/properties/spec");
        String table = "| Field | Meaning |\n|---|---|\n" + fieldRows("", spec);
        String[] page = read(REFERENCE).split("(?<=by ReferenceTest -->\n\n)|(?=\n<!-- End)");
        if (Boolean.getBoolean("docs.rewrite")) {
            Files.writeString(REFERENCE, page[0] + table + page[2]);
        } else {
            assertThat(page[1]).as("run this test with -Ddocs.rewrite").isEqualTo(table);
        }
    }

    /** The parts of a label selector have no description, and get no row. */
    private static String fieldRows(String prefix, JsonNode schema) {
        StringBuilder rows = new StringBuilder();
        schema.path("properties").properties().forEach(field -> {
            String name = prefix + field.getKey();
            JsonNode value = field.getValue();
            if (value.has("description")) {
                rows.append("| `%s` | %s |\n"
                                .formatted(name, value.get("description").asText()))
                        .append(fieldRows(name + ".", value))
                        .append(fieldRows(name + "[].", value.path("items")));
            }
        });
        return rows.toString();
    }

    @Test
    void theReadmeListsEveryPage() {
        assertThat(found("\\]\\((docs/[\\w-]+\\.md)\\)", read(Path.of("README.md"))))
                .containsExactlyInAnyOrderElementsOf(
                        files("docs", ".md").stream().map(Path::toString).toList());
    }

    /** PlaygroundIT and SurveyCommandTest hold the tutorial and the survey to what the commands print. */
    @Test
    void theReadmeShowsOnlyOutputThatIsTested() {
        String tested = read(Path.of("docs/tutorial.md"))
                + read(Path.of("docs/commands.md")).split("\n## survey\n")[1].split("\n## ")[0];

        assertThat(found("(?s)```console\n(.*?)```", read(Path.of("README.md"))).stream()
                        .flatMap(String::lines))
                .isNotEmpty()
                .isSubsetOf(tested.lines().toList());
    }

    @Test
    void everyLinkLeadsSomewhere() {
        Stream.concat(
                        Stream.of("./README.md", "./CHANGELOG.md", "native/README.md")
                                .map(Path::of),
                        files("docs", ".md").stream())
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

    private static String sourceOf(String type) {
        return read(Path.of("src/main/java/io/zonewarden", type + ".java"));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
