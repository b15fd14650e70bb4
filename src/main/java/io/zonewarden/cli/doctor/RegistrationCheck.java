package io.zonewarden.cli.doctor;

import io.zonewarden.platform.certs.WebhookTrust;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.platform.kube.UnusableCertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A registration exists, sends us Machines, and trusts the certificate that we serve. */
final class RegistrationCheck {
    private static final String APPLY = "apply the install's manifests or chart again";

    private RegistrationCheck() {}

    static Diagnosis run(Evidence evidence, Phase phase, Instant now) {
        List<Registration> registrations = evidence.registrations(phase);
        if (registrations.isEmpty()) {
            return Diagnosis.fault(
                    "no " + phase.kind() + " has our webhooks, so the API server never calls them", APPLY);
        }
        if (evidence.webhook(phase, "machines").isEmpty()) {
            return Diagnosis.fault(registrations.get(0) + " has no webhook for Machines", APPLY);
        }
        Optional<ServiceDeployment> install = evidence.install();
        List<X509Certificate> served = List.of();
        Optional<ApiException> refusal = Optional.empty();
        try {
            served = served(evidence, install);
        } catch (ApiException e) {
            refusal = Optional.of(e);
        }
        List<X509Certificate> known = served;
        Diagnosis finding = Diagnosis.worstOf(registrations.stream().map(one -> judge(one, install, known, now)));
        // An empty caBundle is a fault whoever asks, but without the certificate nothing has been shown to be sound.
        if (refusal.isPresent() && finding.status() != Diagnosis.Status.FAULT) {
            throw refusal.get();
        }
        return finding;
    }

    /** @param served empty if the certificate is not to be had, which {@link CertificateCheck} reports */
    static Diagnosis judge(
            Registration registration, Optional<ServiceDeployment> install, List<X509Certificate> served, Instant now) {
        return WebhookTrust.allOf(registration.object()).stream()
                .flatMap(trust -> trust.rejection(served, now).stream())
                .findFirst()
                .map(rejection -> Diagnosis.fault(
                        registration + ": " + rejection.detail(), remedy(rejection, registration, install)))
                .orElseGet(() -> Diagnosis.ok(registration
                        + (served.isEmpty()
                                ? " has a caBundle, and there is no certificate to compare it with"
                                : " trusts the serving certificate")));
    }

    private static List<X509Certificate> served(Evidence evidence, Optional<ServiceDeployment> install) {
        try {
            return install.flatMap(ServiceDeployment::certificateSecret)
                    .flatMap(evidence::certificateIn)
                    .map(Pem::certificates)
                    .orElse(List.of());
        } catch (UnusableCertificateException damaged) {
            return List.of();
        }
    }

    private static String remedy(
            WebhookTrust.Rejection rejection, Registration registration, Optional<ServiceDeployment> install) {
        return switch (rejection.cause()) {
            case DATES -> "renew it, as the check of the certificate says";
            case NAME ->
                install.filter(ServiceDeployment::issuesItsOwnCertificate).isPresent()
                        ? "correct the webhooks' clientConfig, or add that name to ZONEWARDEN_CERT_HOSTS"
                        : "correct the webhooks' clientConfig, or have the certificate issued for that name";
            case BUNDLE ->
                registration
                        .injectedFrom()
                        .map(
                                certificate ->
                                        "the annotation cert-manager.io/inject-ca-from leaves it to cert-manager:"
                                                + " check that its cainjector runs, and that Certificate " + certificate
                                                + " is Ready and is the one that the pods mount. Without cert-manager, remove the annotation")
                        .or(() -> install.map(found -> publisher(found, registration)))
                        .orElse(APPLY);
        };
    }

    private static String publisher(ServiceDeployment install, Registration registration) {
        if (!install.issuesItsOwnCertificate()
                && install.environment().text("ZONEWARDEN_CA_FILE").isEmpty()) {
            return "set it to the certificate's CA, or set ZONEWARDEN_CA_FILE to have the service do that";
        }
        return (install.issuesItsOwnCertificate()
                        ? "a running replica sets it"
                        : "the leader sets it from ca.crt, which must hold the CA that signed tls.crt")
                + ". Check that ZONEWARDEN_NAME is " + registration.name()
                + ", that no GitOps tool resets the field, and `" + install.logCommand() + "`";
    }
}
