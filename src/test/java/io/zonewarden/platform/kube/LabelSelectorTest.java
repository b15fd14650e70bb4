package io.zonewarden.platform.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelSelectorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                    | true
            example.com/region=eu                 | true
            example.com/region == eu , tier       | true
            example.com/region!=eu                | false
            absent!=eu                            | true
            absent=                               | false
            tier=                                 | true
            example.com/region in (us, eu),!gone  | true
            example.com/region notin (us,eu)      | false
            !tier                                 | false
            example.com/region=eu,example.com/region=us | false
            """)
    void selectsAsKubectlDoesInEveryForm(String text, boolean selects) {
        LabelSelector selector = LabelSelector.parse(text);

        assertThat(selector.matches(Map.of("example.com/region", "eu", "tier", "")))
                .isEqualTo(selects);
        assertThat(LabelSelector.of(selector.toJson())).isEqualTo(selector);
        assertThat(LabelSelector.parse(selector.toString())).isEqualTo(selector);
    }

    @ParameterizedTest
    @ValueSource(strings = {"region: eu", "region=eu,", "region in eu", "a=b c=d", "=eu", "region in (eu"})
    void refusesWhatItCannotRead(String text) {
        assertThatThrownBy(() -> LabelSelector.parse(text)).hasMessageContaining("is not a label selector; write");
    }
}
