package io.zonewarden.kube;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.capi.ApiVersion;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ManagerIT {
    @Test
    void leadsAndSyncsUnderItsOwnServiceAccount() throws Exception {
        try (ControlPlane plane = new ControlPlane()) {
            plane.installClusterApi(ApiVersion.V1BETA2);
            Service service = new Installation(plane).serve(Map.of());

            eventually(() -> assertThat(service.metric("zonewarden_leader")).isEqualTo(1));
            assertThat(service.metric("zonewarden_cache_stale")).isZero();
        }
    }
}
