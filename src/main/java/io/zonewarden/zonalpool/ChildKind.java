package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import java.util.List;

/** The kinds that a pool can keep. */
enum ChildKind {
    DEPLOYMENT(
            "Deployment",
            List.of(Resource.DEPLOYMENTS),
            "/spec/template/spec/nodeSelector",
            "topology.kubernetes.io/zone"),
    MACHINE_DEPLOYMENT("MachineDeployment", Kinds.MACHINE_DEPLOYMENTS, "/spec/template/spec", "failureDomain");

    private final String kind;

    @SuppressWarnings("ImmutableEnumChecker") // Both lists are immutable.
    private final List<Resource> versions;

    private final String pinParent;
    private final String pinField;

    ChildKind(String kind, List<Resource> versions, String pinParent, String pinField) {
        this.kind = kind;
        this.versions = versions;
        this.pinParent = pinParent;
        this.pinField = pinField;
    }

    /** The CRD admits no third kind. */
    static ChildKind of(JsonNode object) {
        return Json.text(object, "kind").equals(MACHINE_DEPLOYMENT.kind) ? MACHINE_DEPLOYMENT : DEPLOYMENT;
    }

    String kind() {
        return kind;
    }

    List<Resource> versions() {
        return versions;
    }

    /** The pointer to the object whose {@link #pinField} holds a child to its domain. */
    String pinParent() {
        return pinParent;
    }

    String pinField() {
        return pinField;
    }
}
