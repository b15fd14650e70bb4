package io.zonewarden.cluster.capi;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MachineDeploymentTest {
    @Test
    void labelsALongNameAsClusterApiDoes() {
        assertThat(label("a".repeat(63))).isEqualTo("a".repeat(63));
        assertThat(label("machineSetName".repeat(12))).isEqualTo("hash_FR_ghQ_z");
    }

    private static String label(String name) {
        return MachineDeployment.of(yaml("metadata: {name: %s}", name)).label();
    }
}
