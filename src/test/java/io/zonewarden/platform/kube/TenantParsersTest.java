package io.zonewarden.platform.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class TenantParsersTest {

    /** Eleven of these are more than one visit may hold. */
    private static final String TEXT = "x".repeat(1_000_000);

    private final TenantParsers parsers = new TenantParsers(new TenantMemory().forOneIn(""));

    @Test
    void answersThatAreOpenAtOnceAreChargedTogether() throws IOException {
        for (int i = 0; i < 10; i++) {
            read();
        }

        assertThatThrownBy(this::read).hasMessageContaining("more than 40 MiB");
    }

    @Test
    void anAnswerThatIsClosedMakesRoomForTheNext() throws IOException {
        for (int i = 0; i < 20; i++) {
            read().close();
        }
    }

    private JsonParser read() throws IOException {
        JsonParser parser = parsers.open(new ByteArrayInputStream(('"' + TEXT + '"').getBytes(StandardCharsets.UTF_8)));
        parser.nextToken();
        assertThat(parser.getText()).hasSameSizeAs(TEXT);
        return parser;
    }
}
