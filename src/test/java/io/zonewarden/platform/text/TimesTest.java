package io.zonewarden.platform.text;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.policy.PlacementPolicy;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2020-01-01T00:00:00Z                 | 2020-01-01T00:00:00Z
            2020-01-01T00:00:00,5+00:00          | 2020-01-01T00:00:00.500Z
            2020-01-01T02:00:00,123456789+02:00  | 2020-01-01T00:00:00.123456789Z
            2020-01-01t00:00:00.12345678912z     | 2020-01-01T00:00:00.123456789Z
            2020-01-01T00:00:00-00:30            | 2020-01-01T00:30:00Z
            2020-01-02T00:00:00+24:00            | 2020-01-01T00:00:00Z
            2020-01-01T00:00:00ZT                | 2020-01-01T00:00:00Z
            2020-02-30T00:00:00Z                 |
            2020-01-01T24:00:00Z                 |
            2020-01-01T00:00:00                  |
            +999999999-01-01T00:00:00Z           |
            tomorrow                             |
            """)
    void readsWhatTheApiServerAcceptsAndNoMore(String text, Instant time) {
        assertThat(Times.parse(text)).isEqualTo(Optional.ofNullable(time));
    }

    @Test
    void anEndThatCannotBeReadIsNotForEver() {
        assertThat(PlacementPolicy.of(yaml("spec: {domains: [{name: a, drain: true, until: soon}]}"))
                        .with(List.of(), Instant.parse("2020-01-01T00:00:00Z"))
                        .cordons())
                .isEmpty();
    }
}
