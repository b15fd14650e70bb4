package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zonewarden.platform.certs.SecretFormat;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Selection;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What our Deployment, or one of its ReplicaSets, says about the install. */
record ServiceDeployment(JsonNode deployment) {

    static final String CERTIFICATE_FOLDER = "ZONEWARDEN_CERT_DIR";

    /** Names and labels are the user's to choose, so it is known by what it runs. */
    boolean isOurs() {
        return !container().isMissingNode();
    }

    Key key() {
        return Key.of(deployment);
    }

    JsonNode container() {
        return deployment
                .at("/spec/template/spec/containers")
                .valueStream()
                .filter(container -> Json.text(container, "name").equals("zonewarden")
                        && Json.strings(container.path("args")).contains("serve"))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    Map<String, String> podLabels() {
        return Json.stringMap(deployment.at("/spec/template/metadata/labels"));
    }

    /** Its pods and ReplicaSets. */
    Selection members() {
        return Selection.in(key().namespace())
                .withLabels(LabelSelector.of(deployment.at("/spec/selector")).toString());
    }

    Key serviceAccount() {
        return key().sibling(
                        deployment.at("/spec/template/spec/serviceAccountName").asText("default"));
    }

    /** The variables whose values stand in the Deployment itself. */
    Environment environment() {
        Map<String, String> variables = new HashMap<>();
        container().path("env").forEach(entry -> variables.put(Json.text(entry, "name"), Json.text(entry, "value")));
        return new Environment(variables);
    }

    /** Whether a variable may get its value from another object. */
    boolean hides(String variable) {
        return container()
                .path("env")
                .valueStream()
                .filter(entry -> Json.text(entry, "name").equals(variable))
                .findFirst()
                .map(entry -> entry.has("valueFrom"))
                .orElse(!container().path("envFrom").isEmpty());
    }

    String recordsNamespace() {
        return environment().text("ZONEWARDEN_NAMESPACE").orElse(key().namespace());
    }

    boolean issuesItsOwnCertificate() {
        return environment().text(CERTIFICATE_FOLDER).isEmpty() && !hides(CERTIFICATE_FOLDER);
    }

    /** Empty when the certificate comes from a volume of another kind, such as a CSI driver's, or may do. */
    Optional<Key> certificateSecret() {
        if (issuesItsOwnCertificate()) {
            return Optional.of(new Key(recordsNamespace(), SecretFormat.NAME));
        }
        if (hides(CERTIFICATE_FOLDER)) {
            return Optional.empty();
        }
        String folder = environment().text(CERTIFICATE_FOLDER).orElseThrow().replaceFirst("/$", "");
        return container()
                .path("volumeMounts")
                .valueStream()
                .filter(mount ->
                        Json.text(mount, "mountPath").replaceFirst("/$", "").equals(folder))
                .flatMap(mount -> deployment
                        .at("/spec/template/spec/volumes")
                        .valueStream()
                        .filter(volume -> volume.path("name").equals(mount.path("name"))))
                .map(volume -> volume.path("secret"))
                .filter(secret -> secret.isObject() && !secret.has("items"))
                .map(secret -> key().sibling(Json.text(secret, "secretName")))
                .findFirst();
    }

    Instant created() {
        return Json.instant(deployment.at("/metadata/creationTimestamp")).orElse(Instant.EPOCH);
    }

    Optional<Instant> lastRollout() {
        return deployment
                .at("/status/conditions")
                .valueStream()
                .filter(condition -> Json.text(condition, "type").equals("Progressing"))
                .findFirst()
                .flatMap(condition -> Json.instant(condition.path("lastUpdateTime")));
    }

    String kubectl(String arguments) {
        return "kubectl -n " + key().namespace() + " " + arguments;
    }

    String logCommand() {
        return kubectl("logs -l '" + members().labels() + "' --tail=200");
    }
}
