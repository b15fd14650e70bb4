package io.zonewarden.placement.ledger;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerFormatTest {
    /** As users have stored it. Every later release must read this text. */
    private static final ObjectNode VERSION_1 = yaml("""
            version: "1"
            reservations: '[{"pool":"MachineDeployment/md","revision":"u1","controller":"u1","entries":\
            [["k1",1893456120,"a","md-x"],["k2",1893456121,"b \\"2\\"",""]]}]'
            """);

    private static final SpreadGroup GROUP = new SpreadGroup("MachineDeployment/md", "u1");
    private static final List<Reservation> RESERVATIONS = List.of(
            new Reservation("k1", GROUP, "a", "md-x", "u1", Instant.parse("2030-01-01T00:02:00Z"), true),
            new Reservation("k2", GROUP, "b \"2\"", "", "u1", Instant.parse("2030-01-01T00:02:01Z"), true));

    @Test
    void readsAndWritesVersionOne() {
        assertThat(LedgerFormat.read(VERSION_1)).isEqualTo(new LedgerFormat.Entries(RESERVATIONS));
        assertThat(LedgerFormat.write(RESERVATIONS)).isEqualTo(VERSION_1);
        assertThat(ConfigMapLedgers.nameFor(new Key("default", "prod")))
                .isEqualTo("zonewarden-ledger-2e159cc5a46c64344c9a");
    }

    @Test
    void aLaterVersionIsNotMistakenForCorruption() {
        assertThat(LedgerFormat.read(yaml("{version: '2', other: x}"))).isEqualTo(new LedgerFormat.TooNew(2));
        assertThat(LedgerFormat.read(Json.object())).isEqualTo(new LedgerFormat.Corrupt());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[{",
                "{}",
                "[1]",
                "[{\"pool\":\"p\"}]",
                "[{\"entries\":[]}]",
                "[{\"pool\":\"p\",\"entries\":[[\"\",1,\"a\"]]}]",
                "[{\"pool\":\"p\",\"entries\":[[\"k\",1,\"\"]]}]",
                "[{\"pool\":\"p\",\"entries\":[[\"k\",\"soon\",\"a\"]]}]",
                "[{\"pool\":\"p\",\"entries\":[[\"k\",9223372036854775807,\"a\"]]}]"
            })
    void recognisesCorruption(String reservations) {
        assertThat(LedgerFormat.read(Json.object().put("version", "1").put("reservations", reservations)))
                .isEqualTo(new LedgerFormat.Corrupt());
    }
}
