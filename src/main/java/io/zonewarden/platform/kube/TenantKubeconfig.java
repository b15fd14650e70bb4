package io.zonewarden.platform.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.zonewarden.platform.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;

/**
 * A kubeconfig that somebody else wrote. It never reaches fabric8's loader, which runs plugins, reads files, and fills
 * gaps from our own environment and key store. Only a server, a token and inline certificates are taken from it.
 */
public final class TenantKubeconfig {
    private static final int MAX_BYTES = 256 << 10;
    private static final List<String> REFUSED_FOR_CLUSTERS = List.of("certificate-authority", "proxy-url");
    private static final List<String> REFUSED_FOR_USERS =
            List.of("exec", "auth-provider", "tokenFile", "client-certificate", "client-key");

    private final JsonNode cluster;
    private final JsonNode user;
    private final URI server;

    /** @throws UnusableKubeconfigException if it is malformed, or any of its entries points outside itself */
    public TenantKubeconfig(byte[] text) {
        JsonNode file = parse(text);
        refuse(file, "cluster", REFUSED_FOR_CLUSTERS);
        refuse(file, "user", REFUSED_FOR_USERS);
        JsonNode context = entry(file, "context", Json.text(file, "current-context"));
        cluster = entry(file, "cluster", Json.text(context, "cluster"));
        user = Json.text(context, "user").isEmpty() ? Json.object() : entry(file, "user", Json.text(context, "user"));
        server = server(Json.text(cluster, "server"));
        if (!token().chars().allMatch(c -> c > ' ' && c <= '~')) {
            throw new UnusableKubeconfigException("its token holds a space or a character outside ASCII");
        }
    }

    URI server() {
        return server;
    }

    /** "" when it has none. */
    String token() {
        return Json.text(user, "token").strip();
    }

    /** Its authority alone; without one, the system's. */
    TrustManager[] trust() {
        String authority = Json.text(cluster, "certificate-authority-data");
        try {
            if (authority.isEmpty()) {
                boolean insecure = cluster.path("insecure-skip-tls-verify").booleanValue();
                return SSLUtils.trustManagers(null, null, insecure, null, null);
            }
            return KeyStores.trusting(pem(authority).certificates());
        } catch (GeneralSecurityException | IOException | IllegalArgumentException | UnusableCertificateException e) {
            throw new UnusableKubeconfigException("its certificate-authority-data is not a PEM certificate in base64");
        }
    }

    KeyManager[] identity() {
        String certificate = Json.text(user, "client-certificate-data");
        if (certificate.isEmpty()) {
            return new KeyManager[0];
        }
        try {
            char[] none = new char[0];
            KeyStore store = KeyStores.empty();
            Certificate[] chain = pem(certificate).certificates().toArray(Certificate[]::new);
            store.setKeyEntry("client", pem(Json.text(user, "client-key-data")).privateKey(), none, chain);
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(store, none);
            return factory.getKeyManagers();
        } catch (GeneralSecurityException | IOException | RuntimeException e) {
            throw new UnusableKubeconfigException(
                    "its client-certificate-data and client-key-data are not a PEM certificate and key in base64");
        }
    }

    private static JsonNode parse(byte[] text) {
        if (text.length > MAX_BYTES) {
            throw new UnusableKubeconfigException("it is larger than " + (MAX_BYTES >> 10) + " KiB");
        }
        try (JsonParser parser = new YAMLFactory().createParser(text)) {
            JsonNode file = Json.MAPPER.readTree(parser);
            return file == null ? Json.object() : file;
        } catch (IOException notYaml) {
            throw new UnusableKubeconfigException("it is not YAML");
        }
    }

    private static void refuse(JsonNode file, String kind, List<String> fields) {
        for (JsonNode entry : file.path(kind + "s")) {
            for (String field : fields) {
                JsonNode value = entry.path(kind).path(field);
                if (Json.isSet(value) && !"".equals(value.textValue())) {
                    throw new UnusableKubeconfigException("it sets " + kind + "s[]." + kind + "." + field
                            + "; plugins, proxies and files are refused, so use a token or inline certificates");
                }
            }
        }
    }

    private static JsonNode entry(JsonNode file, String kind, String name) {
        return file.path(kind + "s")
                .valueStream()
                .filter(entry -> Json.text(entry, "name").equals(name))
                .findFirst()
                .orElseThrow(() -> new UnusableKubeconfigException("its current-context leads to no " + kind))
                .path(kind);
    }

    private static URI server(String address) {
        String remedy = "its server is not a URL such as https://host:6443";
        try {
            URI uri = new URI(address);
            if (!"https".equals(uri.getScheme())
                    || uri.getHost() == null
                    || uri.getPort() > 65_535
                    || uri.getUserInfo() != null
                    || uri.getQuery() != null
                    || uri.getFragment() != null) {
                throw new UnusableKubeconfigException(remedy);
            }
            return uri;
        } catch (URISyntaxException e) {
            throw new UnusableKubeconfigException(remedy);
        }
    }

    private static Pem pem(String base64) {
        return Pem.decode("the kubeconfig", Base64.getMimeDecoder().decode(base64));
    }
}
