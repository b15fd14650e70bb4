package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import java.util.Locale;

/** The versions of Cluster API that we speak, best first. */
public enum ApiVersion {
    V1BETA2,
    V1BETA1;

    public static final String GROUP = "cluster.x-k8s.io";

    static ApiVersion of(JsonNode object) {
        return Json.text(object, "apiVersion").endsWith("/v1beta1") ? V1BETA1 : V1BETA2;
    }

    public String version() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Resource resource(String plural) {
        return new Resource(GROUP, version(), plural);
    }

    public String apiVersion() {
        return GROUP + "/" + version();
    }
}
