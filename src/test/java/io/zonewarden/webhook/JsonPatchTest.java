package io.zonewarden.webhook;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.zonewarden.platform.json.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

class JsonPatchTest {
    @Test
    void escapesKeysAndCreatesEachMissingParentOnce() {
        JsonPatch patch = JsonPatch.on(yaml("metadata: {annotations: null}"))
                .set(List.of("metadata", "annotations", "x.io/zone"), "a")
                .set(List.of("metadata", "annotations", "~1"), "b")
                .build();

        assertThat(patch.toJson()).isEqualTo(Json.parse("""
                [{"op": "add", "path": "/metadata/annotations", "value": {}},
                 {"op": "add", "path": "/metadata/annotations/x.io~1zone", "value": "a"},
                 {"op": "add", "path": "/metadata/annotations/~01", "value": "b"}]"""));
    }

    @Test
    void isEmptyWhenNothingChanges() {
        assertThat(JsonPatch.on(yaml("spec: {a: b}"))
                        .set(List.of("spec", "a"), "b")
                        .build()
                        .isEmpty())
                .isTrue();
    }

    @Test
    void appendsAndLeavesTheOriginalAlone() {
        JsonNode object = yaml("{items: [{drop: [x]}, {}], unknown: 1}");
        JsonPatch patch = JsonPatch.on(object)
                .append(List.of("items", "0", "drop"), TextNode.valueOf("y"))
                .append(List.of("items", "1", "caps", "drop"), TextNode.valueOf("y"))
                .append(List.of("items", "1", "caps", "drop"), TextNode.valueOf("z"))
                .build();

        assertThat(patch.applyTo(object))
                .isEqualTo(yaml("{items: [{drop: [x, 'y']}, {caps: {drop: ['y', z]}}], unknown: 1}"));
        assertThat(object).isEqualTo(yaml("{items: [{drop: [x]}, {}], unknown: 1}"));
    }
}
