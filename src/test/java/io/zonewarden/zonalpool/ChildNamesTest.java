package io.zonewarden.zonalpool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ChildNamesTest {
    @Test
    void namesNeverChangeSinceThatWouldReplaceEveryChild() {
        assertThat(ChildNames.name("workers", "eu-west-1a")).isEqualTo("workers-eu-west-1a");
        assertThat(ChildNames.name("workers", "Rack 1")).isEqualTo("workers-rack-1-4bb48602a4");
        assertThat(ChildNames.label("Rack_1")).isEqualTo("Rack_1");
    }

    @Test
    void longOrOddDomainsGiveValidAndDistinctNamesAndLabels() {
        Random random = new Random(11);
        List<String> pieces = List.of("a", "A", "-", "_", ".", "/", " ", "é", "区", "\n", "0", "x".repeat(50));
        for (String pool : List.of("p", "a.b", "p".repeat(63), "p".repeat(51) + ".q")) {
            Set<String> domains = new HashSet<>();
            while (domains.size() < 2_000) {
                String domain = random.ints(1 + random.nextInt(5), 0, pieces.size())
                        .mapToObj(pieces::get)
                        .collect(Collectors.joining());
                // Also the domains that spell another's name or label.
                domains.addAll(List.of(
                        domain,
                        ChildNames.label(domain),
                        ChildNames.name(pool, domain).replace(pool + "-", "")));
            }
            List<String> names = domains.stream()
                    .map(domain -> ChildNames.name(pool, domain))
                    .toList();
            List<String> labels = domains.stream().map(ChildNames::label).toList();

            String part = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
            assertThat(names)
                    .doesNotHaveDuplicates()
                    .allMatch(name -> name.length() <= 63 && name.matches(part + "(\\." + part + ")*"));
            assertThat(labels)
                    .doesNotHaveDuplicates()
                    .allMatch(label -> label.length() <= 63 && label.matches("\\p{Alnum}([-\\w.]*\\p{Alnum})?"));
        }
    }
}
