package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.OpenIDConnectionUtils;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The one {@code auth-provider} that kubectl still has. fabric8 renews its token, and saves it in the kubeconfig. */
final class OidcProvider {
    private OidcProvider() {}

    static String token(KubeconfigEntry user, List<Path> files, String context) {
        KubeconfigEntry provider = user.child("auth-provider");
        if (!provider.text("name").equals("oidc")) {
            throw provider.invalid(
                    "name",
                    "is \"" + provider.text("name") + "\", and only oidc is supported: use your"
                            + " cloud's exec plugin, such as gke-gcloud-auth-plugin or kubelogin");
        }
        KubeconfigEntry settings = provider.child("config");
        Config config = Config.empty();
        try {
            KubeConfigUtils.merge(
                    config,
                    context,
                    files.stream()
                            .map(file -> KubeConfigUtils.parseConfig(
                                    file.toAbsolutePath().toFile()))
                            .toArray(io.fabric8.kubernetes.api.model.Config[]::new));
            if (!OpenIDConnectionUtils.idTokenExpired(config)) {
                return settings.text("id-token");
            }
            return OpenIDConnectionUtils.resolveOIDCTokenFromAuthConfig(
                            config,
                            config.getAuthProvider().getConfig(),
                            HttpClientUtils.getHttpClientFactory().newBuilder())
                    .thenApply(token -> token == null ? "" : token)
                    .orTimeout(15, TimeUnit.SECONDS)
                    .join();
        } catch (RuntimeException e) {
            throw settings.invalid("id-token", "could not be renewed: run any kubectl command, which renews it");
        }
    }
}
