package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cli.doctor.Registration.ServiceReference;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The Service that the registrations call leads to the port on which our pods listen. */
final class ServiceCheck {
    private static final Resource SERVICES = new Resource("", "v1", "services");
    private static final String PORT = "ZONEWARDEN_WEBHOOK_PORT";
    private static final int DEFAULT_PORT = 9443;

    private ServiceCheck() {}

    static Diagnosis run(Evidence evidence, ServiceDeployment install) {
        List<ServiceReference> called = evidence.registrations().stream()
                .flatMap(registration -> registration.services().stream())
                .distinct()
                .toList();
        if (called.isEmpty()) {
            return Diagnosis.skipped("no registration calls a Service");
        }
        return Diagnosis.worstOf(called.stream()
                .map(reference -> evidence.api()
                        .get(SERVICES.at(reference.key()))
                        .map(service -> judge(service, reference.port(), install))
                        .orElseGet(() -> Diagnosis.fault(
                                "the webhooks call Service " + reference.key() + ", which does not exist",
                                "apply the install again, so that they call the Service of Deployment "
                                        + install.key()))));
    }

    static Diagnosis judge(JsonNode service, int calledPort, ServiceDeployment install) {
        String name = "Service " + Key.of(service);
        Map<String, String> selector = Json.stringMap(service.at("/spec/selector"));
        if (selector.isEmpty()) {
            return Diagnosis.skipped(name + " has no selector, so its endpoints are yours to keep");
        }
        if (!Key.of(service).namespace().equals(install.key().namespace())
                || !install.podLabels().entrySet().containsAll(selector.entrySet())) {
            return Diagnosis.fault(
                    name + " does not select the pods of Deployment " + install.key(),
                    "call a Service in their namespace whose selector is "
                            + install.members().labels());
        }
        Optional<JsonNode> target = service.at("/spec/ports")
                .valueStream()
                .filter(port -> port.path("port").asInt() == calledPort)
                .map(port -> port.path("targetPort"))
                .findFirst();
        if (target.isEmpty()) {
            return Diagnosis.fault(
                    name + " has no port " + calledPort + ", which the webhooks call",
                    "add that port, with the targetPort webhook");
        }
        int listening = install.environment().integer(PORT, 1, 65_535).orElse(DEFAULT_PORT);
        int reached = portNumber(target.get(), install);
        return reached == listening || install.hides(PORT)
                ? Diagnosis.ok(name + " leads to port " + reached + " of the pods")
                : Diagnosis.fault(
                        name + " leads to port " + (reached == 0 ? target.get().asText() : reached)
                                + " of the pods, but they listen on " + listening,
                        "make its targetPort, the containerPort and " + PORT + " agree");
    }

    /** 0 for a name that the container does not have. */
    private static int portNumber(JsonNode targetPort, ServiceDeployment install) {
        return install.container()
                .path("ports")
                .valueStream()
                .filter(port -> port.path("name").equals(targetPort))
                .map(port -> port.path("containerPort"))
                .findFirst()
                .orElse(targetPort)
                .asInt();
    }
}
