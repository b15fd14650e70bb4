package io.zonewarden.platform.certs;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.platform.kube.UnusableCertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Whether the API server, calling one webhook, would accept a serving certificate. It explains failures and guards
 * nothing, so it looks only at what usually goes wrong: the signatures, the name and the dates.
 *
 * @param host the name that the certificate must cover
 * @param caBundle as the registration has it, in base64
 */
public record WebhookTrust(String host, String caBundle) {
    public enum Cause {
        BUNDLE,
        NAME,
        DATES
    }

    public record Rejection(Cause cause, String detail) {}

    /** The webhooks of a WebhookConfiguration, less those that say the same as an earlier one. */
    public static List<WebhookTrust> allOf(JsonNode registration) {
        return registration
                .path("webhooks")
                .valueStream()
                .map(webhook -> webhook.path("clientConfig"))
                .map(config -> new WebhookTrust(hostOf(config), Json.text(config, "caBundle")))
                .distinct()
                .toList();
    }

    /** @param served the certificate and its intermediates; with none, only the caBundle itself is checked */
    public Optional<Rejection> rejection(List<X509Certificate> served, Instant now) {
        try {
            List<X509Certificate> authorities = authorities();
            return served.isEmpty() ? Optional.empty() : ofPath(path(served, authorities), now);
        } catch (UnusableCertificateException e) {
            return Optional.of(new Rejection(Cause.BUNDLE, String.valueOf(e.getMessage())));
        }
    }

    /** From the serving certificate to the CA that vouches for it; empty if none does. */
    public List<X509Certificate> path(List<X509Certificate> served) {
        try {
            return path(served, authorities());
        } catch (UnusableCertificateException noAuthority) {
            return List.of();
        }
    }

    private List<X509Certificate> authorities() {
        if (caBundle.isEmpty()) {
            throw new UnusableCertificateException("its caBundle is not set");
        }
        return Pem.decode("its caBundle", Base64.getDecoder().decode(caBundle)).certificates();
    }

    private static List<X509Certificate> path(List<X509Certificate> served, List<X509Certificate> authorities) {
        List<X509Certificate> path = new ArrayList<>();
        Optional<X509Certificate> next = served.stream().findFirst();
        while (next.isPresent()) {
            X509Certificate certificate = next.get();
            path.add(certificate);
            // A CA that was renewed with the same key may be there twice.
            Optional<X509Certificate> authority = authorities.stream()
                    .filter(ca -> ca.equals(certificate) || issued(ca, certificate))
                    .max(Comparator.comparing(X509Certificate::getNotAfter));
            if (authority.isPresent()) {
                return Stream.concat(path.stream(), authority.stream())
                        .distinct()
                        .toList();
            }
            next = served.stream()
                    .filter(other -> !path.contains(other) && issued(other, certificate))
                    .findFirst();
        }
        return List.of();
    }

    private Optional<Rejection> ofPath(List<X509Certificate> path, Instant now) {
        if (path.isEmpty()) {
            return Optional.of(new Rejection(Cause.BUNDLE, "no CA in its caBundle signed the serving certificate"));
        }
        if (!SubjectAltNames.cover(path.get(0), host)) {
            return Optional.of(
                    new Rejection(Cause.NAME, "it calls " + host + ", which the serving certificate does not cover"));
        }
        Instant end = CertificateStatus.expiry(path);
        return now.isAfter(end)
                ? Optional.of(new Rejection(Cause.DATES, "the serving certificate or its CA expired at " + end))
                : Optional.empty();
    }

    private static boolean issued(X509Certificate authority, X509Certificate certificate) {
        return authority.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())
                && Issuer.signed(authority, certificate);
    }

    private static String hostOf(JsonNode config) {
        JsonNode service = config.path("service");
        return service.isObject()
                ? Json.text(service, "name") + "." + Json.text(service, "namespace") + ".svc"
                : Json.text(config, "url").replaceAll("^https://\\[?|]?(:\\d+)?(/.*)?$", "");
    }
}
