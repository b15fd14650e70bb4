package io.zonewarden.cli.doctor;

import io.zonewarden.platform.kube.Resource;
import java.util.Locale;

/** The two phases of admission, in each of which we have one registration. */
enum Phase {
    MUTATING("MutatingWebhookConfiguration", "/mutate/"),
    VALIDATING("ValidatingWebhookConfiguration", "/validate/");

    private final String kind;
    private final String route;

    Phase(String kind, String route) {
        this.kind = kind;
        this.route = route;
    }

    String kind() {
        return kind;
    }

    Resource resource() {
        return new Resource("admissionregistration.k8s.io", "v1", kind.toLowerCase(Locale.ROOT) + "s");
    }

    String route(String resource) {
        return route + resource;
    }
}
