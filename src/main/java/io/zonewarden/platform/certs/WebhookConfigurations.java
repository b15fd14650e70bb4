package io.zonewarden.platform.certs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.config.InstallName;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.platform.kube.Resource;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/** Our two WebhookConfigurations, as they were when read. One that is absent, or is cert-manager's, is left out. */
record WebhookConfigurations(KubeApi api, Key key, Map<Resource, JsonNode> found) {
    static final List<Resource> KINDS = List.of(
            new Resource("admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations"),
            new Resource("admissionregistration.k8s.io", "v1", "validatingwebhookconfigurations"));
    private static final Logger LOG = Logger.getLogger(WebhookConfigurations.class);

    static WebhookConfigurations read(KubeApi api, InstallName name) {
        Key key = Key.clusterScoped(name.value());
        Map<Resource, JsonNode> found = new HashMap<>();
        for (Resource kind : KINDS) {
            api.get(kind.at(key))
                    .filter(object -> !object.at("/metadata/annotations").has("cert-manager.io/inject-ca-from"))
                    .ifPresent(object -> found.put(kind, object));
        }
        return new WebhookConfigurations(api, key, found);
    }

    /** Sets every caBundle by compare-and-swap. Returns whether any differed. */
    boolean publish(List<X509Certificate> authorities) {
        String bundle = SecretFormat.base64(Pem.write(authorities));
        boolean wrote = false;
        for (Map.Entry<Resource, JsonNode> registration : found.entrySet()) {
            JsonNode wanted = registration.getValue().deepCopy();
            for (JsonNode webhook : wanted.path("webhooks")) {
                ((ObjectNode) webhook).withObjectProperty("clientConfig").put("caBundle", bundle);
            }
            if (!wanted.equals(registration.getValue())) {
                api.update(registration.getKey().at(key), wanted);
                LOG.infof("set the caBundle of %s %s", Json.text(wanted, "kind"), key);
                wrote = true;
            }
        }
        return wrote;
    }
}
