package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpClient.ProxyType;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.zonewarden.platform.config.Environment;
import java.net.InetSocketAddress;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The proxy between us and an API server. Its URL may hold a password, so no message shows it. */
final class ProxySettings {
    private final ProxyType type;
    private final InetSocketAddress address;
    private final Optional<String> login;

    private ProxySettings(String text, Function<String, KubeconfigException> invalid) {
        String[] parts = text.split("://", 2);
        type = switch (parts.length < 2 ? "" : parts[0].toLowerCase(Locale.ROOT)) {
            case "http" -> ProxyType.HTTP;
            case "socks5", "socks5h" -> ProxyType.SOCKS5;
            case "https" ->
                throw invalid.apply("starts with https://, and TLS to a proxy is not supported: use the proxy's"
                        + " http:// or socks5:// address; the API server's own TLS still runs through it");
            default -> throw invalid.apply("must start with http:// or socks5://");
        };
        try {
            URL url = URI.create("http://" + parts[1]).toURL();
            if (url.getHost().isEmpty()) {
                throw new MalformedURLException();
            }
            int usualPort = type == ProxyType.HTTP ? 80 : 1080;
            address = InetSocketAddress.createUnresolved(host(url), url.getPort() < 0 ? usualPort : url.getPort());
            login = Optional.ofNullable(url.getUserInfo())
                    .map(escaped -> URLDecoder.decode(escaped.replace("+", "%2B"), StandardCharsets.UTF_8));
        } catch (IllegalArgumentException | MalformedURLException e) {
            throw invalid.apply("is not a URL such as http://host:3128: percent-encode any password in it");
        }
        // fabric8 would send any other login through the tunnel, to the API server.
        if (!login.map(pair -> pair.matches("[^:]+:[^:]+")).orElse(true)) {
            throw invalid.apply("has a login that is not supported: give a name and a password, neither with a colon");
        }
    }

    /** The cluster's own, which NO_PROXY does not affect, or else the environment's. */
    static Optional<ProxySettings> of(KubeconfigEntry cluster, URL server, Environment environment) {
        return cluster.has("proxy-url")
                ? Optional.of(
                        new ProxySettings(cluster.text("proxy-url"), problem -> cluster.invalid("proxy-url", problem)))
                : fromEnvironment(server, environment);
    }

    static Optional<ProxySettings> fromEnvironment(URL server, Environment environment) {
        NoProxy exceptions = new NoProxy(
                setVariable("NO_PROXY", environment).flatMap(environment::text).orElse(""));
        if (exceptions.covers(host(server), server.getPort() < 0 ? server.getDefaultPort() : server.getPort())) {
            return Optional.empty();
        }
        return setVariable(server.getProtocol().toUpperCase(Locale.ROOT) + "_PROXY", environment)
                .map(name -> {
                    String text = environment.text(name).orElseThrow();
                    return new ProxySettings(
                            text.contains("://") ? text : "http://" + text,
                            problem -> new KubeconfigException(name + " " + problem));
                });
    }

    void applyTo(HttpClient.Builder http) {
        http.proxyType(type).proxyAddress(address);
        login.map(HttpClientUtils::basicCredentials).ifPresent(http::proxyAuthorization);
    }

    @Override
    public String toString() {
        return type + " " + address.getHostString() + ":" + address.getPort();
    }

    private static String host(URL url) {
        return url.getHost().replaceAll("[\\[\\]]", "");
    }

    private static Optional<String> setVariable(String name, Environment environment) {
        return Stream.of(name, name.toLowerCase(Locale.ROOT))
                .filter(spelling -> environment.text(spelling).isPresent())
                .findFirst();
    }
}
