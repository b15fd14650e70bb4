package io.zonewarden.webhook.clusterspec;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RuleReferenceTest {
    @Test
    void theDocsListEveryRuleWithItsSeverity() throws IOException {
        List<String> listed = Pattern.compile("(?m)^\\| `([a-z-]+)` \\| (error|warning|notice) \\|")
                .matcher(Files.readString(Path.of("docs/validation.md")))
                .results()
                .map(row -> row.group(1) + " " + row.group(2))
                .toList();

        assertThat(listed)
                .containsExactlyInAnyOrderElementsOf(Arrays.stream(Rule.values())
                        .map(rule -> rule.id() + " " + rule.severity().label())
                        .toList());
    }
}
