package io.zonewarden.placement;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineHealth;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.NodeZone;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the cases of each provider in providers.yaml. */
class ProvidersTest {
    private static final Key KEY = new Key("default", "md");

    static Stream<Arguments> pins() throws IOException {
        return cases("pins");
    }

    static Stream<Arguments> running() throws IOException {
        return cases("running");
    }

    static Stream<Arguments> launches() throws IOException {
        return cases("launches");
    }

    @ParameterizedTest
    @MethodSource("pins")
    void aPinIsFoundInAnInfraMachineAndInItsTemplate(JsonNode provider, JsonNode example) {
        String kind = Json.text(provider, "kind");
        String field = Json.text(example, "field");
        ObjectNode template = Json.object();
        template.withObject("/spec").set("template", example);

        assertObjection(Pins.BUILT_IN.whyPinned(reference(kind), example, 3), field);
        assertObjection(Pins.BUILT_IN.whyPinned(reference(kind + "Template"), template, 3), field);
    }

    @ParameterizedTest
    @MethodSource("running")
    void aRunningMachineIsWhereItsProviderOrItsNodeSays(JsonNode provider, JsonNode example) {
        ObjectNode node = Json.object().set("spec", example.at("/machine/spec"));
        example.path("labels")
                .forEachEntry((name, value) ->
                        node.withObject("/metadata/labels").set("topology.kubernetes.io/" + name, value));
        ObjectNode machine = example.path("machine").deepCopy();

        NodeZone.of(node, Json.strings(provider.path("domains")))
                .ifPresent(zone -> machine.withObject("/metadata/annotations").put(Marks.OBSERVED_ZONE, zone));

        assertThat(Machine.of(machine).zone()).isEqualTo(Json.text(example, "zone"));
    }

    @ParameterizedTest
    @MethodSource("launches")
    void aFailedLaunchIsSeenInBothVersions(JsonNode provider, JsonNode example) {
        for (ApiVersion version : ApiVersion.values()) {
            ObjectNode machine = new Capi(version).machine(KEY, "m");
            if (example.path("condition") instanceof ObjectNode condition) {
                machine.withArray("/status/conditions")
                        .add(yaml("{type: InfrastructureReady, status: 'False'}")
                                .setAll(condition));
            } else {
                machine.withObject(version == ApiVersion.V1BETA1 ? "/status" : "/status/deprecated/v1beta1")
                        .set("failureReason", example.get("failureReason"));
            }

            MachineHealth health = Machine.of(machine).health();

            assertThat(
                            health.failed()
                                    ? "failureReason"
                                    : health.launchFailure().reason())
                    .as("%s on %s", provider.get("provider"), version)
                    .isEqualTo(Json.text(example, "seen"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            AcmeMachine spec.rack                          ; AcmeMachine      ; {rack: 7}                   ; spec.rack
            AcmeMachineTemplate spec.rack                  ; AcmeMachine      ; {rack: 7}                   ; spec.rack
            AcmeMachine spec.rack                          ; OtherMachine     ; {rack: 7}                   ; ''
            Acme* spec.disks[tier=local].id                ; AcmeMachine      ; {disks: [{tier: local, id: x}]} ; spec.disks
            Acme* spec.disks[tier=local].id                ; AcmeMachine      ; {disks: [{tier: net, id: x}]}   ; ''
            'A* spec.rack,  AcmeMachine   !spec.subnet'    ; AcmeMachine      ; {subnet: wide}              ; ''
            OpenStackMachine !spec.serverGroup             ; OpenStackMachine ; {serverGroup: {id: apart}}  ; ''
            OpenStackMachine !spec.serverGroup             ; OpenStackMachine ; {failureDomain: az1}        ; spec.failureDomain
            """)
    void aUserAddsAndLiftsPins(String rows, String kind, String spec, String field) {
        assertObjection(pinsWith(rows).whyPinned(reference(kind), yaml("{spec: %s}", spec), 3), field);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"spec.rack", "AcmeMachine rack", "AcmeMachine: spec.rack", "Acme spec.a[b", "Acme spec.a unless"
            })
    void aRowThatCannotBeReadIsNamedWithTheRemedy(String row) {
        assertThatThrownBy(() -> pinsWith("Fine spec.rack\r\n" + row))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("ZONEWARDEN_PINS=\"" + row + "\"", "write KIND spec.FIELD");
    }

    private static void assertObjection(Optional<String> objection, String field) {
        if (field.isEmpty()) {
            assertThat(objection).isEmpty();
        } else {
            assertThat(objection).get().asString().contains(field);
        }
    }

    private static Pins pinsWith(String rows) {
        return Pins.in(new Environment(Map.of("ZONEWARDEN_PINS", rows)));
    }

    private static Reference reference(String kind) {
        return new Reference("infrastructure.cluster.x-k8s.io", "", kind, KEY);
    }

    private static Stream<Arguments> cases(String section) throws IOException {
        return Yaml.documents(Files.readString(Path.of("src/test/resources/providers.yaml"))).stream()
                .flatMap(provider -> provider.path(section)
                        .valueStream()
                        .map(example -> arguments(named(Json.text(provider, "provider"), provider), example)));
    }
}
