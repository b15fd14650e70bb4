package io.zonewarden.cli.cordon;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CordonEditTest {
    private static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            DRAIN    |       | {name: b}                                  | {name: b}, {name: a, drain: true}
            DRAIN    | LATER | {name: a, drain: true}                     | {name: a, drain: true, until: 'LATER'}
            DRAIN    | LATER | {name: a, cordoned: true, reason: r}       | {name: a, cordoned: true, reason: r, drain: true, drainUntil: 'LATER'}
            DRAIN    | LATER | {name: a, cordoned: true, drain: true}     | {name: a, cordoned: true, drain: true, drainUntil: 'LATER'}
            DRAIN    | LATER | {name: a, cordoned: true, until: 'LAST'}   | {name: a, cordoned: true, until: 'LAST', drain: true, drainUntil: 'LATER'}
            DRAIN    | LAST  | {name: a, cordoned: true, until: 'LATER'}  | {name: a, drain: true, until: 'LAST'}
            DRAIN    |       | {name: a, cordoned: true, drain: true, drainUntil: 'LATER'} | =
            DRAIN    |       | {name: a, cordoned: true, drain: true, drainUntil: 'PAST'}  | {name: a, cordoned: true, drain: true}
            CORDON   | LATER | {name: a, drain: true}                     | =
            CORDON   | LAST  | {name: a, drain: true, until: 'LATER'}     | {name: a, cordoned: true, until: 'LAST', drain: true, drainUntil: 'LATER'}
            UNCORDON |       | {name: a, cordoned: true, drain: true, drainUntil: 'LATER', drainReason: r}, {name: b} | {name: b}
            DRAIN    |       | {name: a, cordoned: true, drain: true, until: 'LATER', reason: r} | =
            CORDON   |       | {name: a, cordoned: true, drain: true}     | =
            CORDON   | LATER | {name: a, cordoned: true, reason: r}       | {name: a, cordoned: true, reason: r, until: 'LATER'}
            CORDON   |       | {name: a, drain: true, until: 'PAST', reason: r} | {name: a, cordoned: true}
            UNCORDON |       | {name: a, weight: 2, drain: true, until: 'LATER', reason: r} | {name: a, weight: 2}
            UNCORDON |       | {name: a, cordoned: true}, {name: b}       | {name: b}
            UNCORDON |       | {name: b}                                  | =
            """)
    void keepsWhatStillHoldsAndDropsWhatHasEnded(CordonEdit.Action action, String until, String before, String after) {
        ArrayNode domains = entries(before);
        Optional<Instant> end =
                Optional.ofNullable(until).map(later -> NOW.plusSeconds(later.equals("LAST") ? 120 : 60));

        boolean changed = new CordonEdit("a", action, end, Optional.empty(), NOW)
                .applyTo(domains)
                .changed();

        assertThat(changed).isEqualTo(!after.equals("="));
        assertThat(domains).isEqualTo(entries(changed ? after : before));
    }

    private static ArrayNode entries(String text) {
        String timed = text.replace("LATER", NOW.plusSeconds(60).toString())
                .replace("LAST", NOW.plusSeconds(120).toString())
                .replace("PAST", NOW.toString());
        return yaml("{domains: [%s]}", timed).withArrayProperty("domains");
    }
}
