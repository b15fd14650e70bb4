package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A WebhookConfiguration. Ours may have any name, so they are known by their webhooks. */
record Registration(Phase phase, JsonNode object) {
    boolean isOurs() {
        return webhooks()
                .anyMatch(webhook -> Json.text(webhook, "name").endsWith(".zonewarden.io")
                        && address(webhook).contains(phase.route("")));
    }

    String name() {
        return Key.of(object).name();
    }

    Optional<JsonNode> webhookFor(String resource) {
        return webhooks()
                .filter(webhook -> address(webhook).endsWith(phase.route(resource)))
                .findFirst();
    }

    /** The Services that it calls. A webhook with a URL has none. */
    List<ServiceReference> services() {
        return webhooks()
                .map(webhook -> webhook.at("/clientConfig/service"))
                .filter(JsonNode::isObject)
                .map(service -> new ServiceReference(
                        new Key(Json.text(service, "namespace"), Json.text(service, "name")),
                        service.path("port").asInt(443)))
                .distinct()
                .toList();
    }

    /** The Certificate whose CA cert-manager is to put in the caBundle. */
    Optional<String> injectedFrom() {
        String certificate = Json.text(object.at("/metadata/annotations"), "cert-manager.io/inject-ca-from");
        return certificate.isEmpty() ? Optional.empty() : Optional.of(certificate);
    }

    @Override
    public String toString() {
        return phase.kind() + " " + name();
    }

    private Stream<JsonNode> webhooks() {
        return object.path("webhooks").valueStream();
    }

    private static String address(JsonNode webhook) {
        return Json.text(webhook.at("/clientConfig/url")) + Json.text(webhook.at("/clientConfig/service/path"));
    }

    record ServiceReference(Key key, int port) {}
}
