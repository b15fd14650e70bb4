package io.zonewarden.webhook.clusterspec.pharos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.zonewarden.platform.yaml.Source;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PharosFilesTest {
    private final JsonNode schema = Source.of(Path.of("src/main/resources/schemas/pharos-cluster.schema.json"))
            .objects()
            .get(0);

    @Test
    void sectionsAreThoseOfTheSchema() {
        assertThat(schema.path("properties").fieldNames()).toIterable().containsExactlyElementsOf(PharosFiles.SECTIONS);
    }

    @Test
    void theSchemaIsValidDraft7() {
        assertThat(SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7)
                        .getSchema(SchemaLocation.of("classpath:draft-07/schema"))
                        .validate(schema))
                .isEmpty();
    }
}
