package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.zonewarden.platform.kube.Pem;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What proves who a user is.
 *
 * @param authorization the header's value, or "" for none
 */
record Credentials(String authorization, Optional<ClientCertificate> certificate) {
    static final Credentials NONE = new Credentials("", Optional.empty());

    /** In client-go's order. A plugin runs only for a user who has nothing else. */
    static Credentials of(KubeconfigEntry user, KubeconfigEntry cluster, Supplier<String> providerToken) {
        if (user.has("exec") && user.has("auth-provider")) {
            throw user.invalid("exec", "and auth-provider are both set: keep one");
        }
        Optional<ClientCertificate> certificate =
                user.pem("client-certificate").map(chain -> new ClientCertificate(chain, key(user)));
        String authorization = staticAuthorization(user);
        if (authorization.isEmpty() && user.has("auth-provider")) {
            authorization = bearer(user, "auth-provider", providerToken.get());
        }
        if (authorization.isEmpty() && certificate.isEmpty() && user.has("exec")) {
            return new ExecPlugin(user.child("exec"), cluster).run();
        }
        return new Credentials(authorization, certificate);
    }

    static String bearer(KubeconfigEntry source, String field, String token) {
        if (!token.strip().matches("[!-~]+")) {
            throw source.invalid(field, "gives a token that is empty, or holds a space or a character outside ASCII");
        }
        return "Bearer " + token.strip();
    }

    @Override
    public String toString() {
        return "Credentials";
    }

    private static Pem key(KubeconfigEntry user) {
        return user.pem("client-key")
                .orElseThrow(() -> user.invalid("client-key", "or client-key-data must go with the certificate"));
    }

    private static String staticAuthorization(KubeconfigEntry user) {
        if (user.has("username") || user.has("password")) {
            if (user.has("token") || user.has("tokenFile")) {
                throw user.invalid("username", "or password is set beside a token: keep one");
            }
            return HttpClientUtils.basicCredentials(user.text("username"), user.text("password"));
        }
        try {
            if (user.has("tokenFile")) {
                return bearer(user, "tokenFile", new String(user.read("tokenFile"), StandardCharsets.UTF_8));
            }
        } catch (KubeconfigException unusable) {
            // The file comes first because it may be newer.
            if (!user.has("token")) {
                throw unusable;
            }
        }
        return user.has("token") ? bearer(user, "token", user.text("token")) : "";
    }
}
