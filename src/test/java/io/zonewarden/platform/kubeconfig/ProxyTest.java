package io.zonewarden.platform.kubeconfig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zonewarden.platform.config.Environment;
import java.net.MalformedURLException;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These only choose a proxy: nothing is resolved or dialled. */
class ProxyTest {
    private static final String DIRECT = "direct";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *.corp.example              | api.corp.example:6443 | true
            *.corp.example              | a.b.CORP.example      | true
            *.corp.example              | corp.example          | false
            *.corp.example              | api.other.example     | false
            .corp.example               | corp.example          | false
            Corp.Example                | corp.example          | true
            corp.example                | api.corp.example      | true
            corp.example                | evilcorp.example      | false
            corp.example:6443           | api.corp.example:6443 | true
            corp.example:6443           | api.corp.example      | false
            corp.example:443            | api.corp.example      | true
            *                           | 192.0.2.1             | true
            <local>, a_b,, corp.example | corp.example          | true
            ,                           | corp.example          | false
            192.0.2.1                   | 192.0.2.1:6443        | true
            192.0.2.1:443               | 192.0.2.1:6443        | false
            192.0.2.9/24                | 192.0.2.1             | true
            192.0.2.0/25                | 192.0.2.200           | false
            192.0.2.0/99                | 192.0.2.1             | false
            192.0.2.*                   | 192.0.2.1             | false
            2.1                         | 192.0.2.1             | false
            0.0.0.0/0                   | [2001:db8::1]         | false
            2001:db8::/32               | [2001:db8::1]:6443    | true
            2001:db8:0::1               | [2001:db8::1]         | true
            [2001:db8::1]:443           | [2001:db8::1]         | true
            other.example               | localhost             | true
            other.example               | 127.0.0.9             | true
            other.example               | [::1]                 | true
            """)
    void readsNoProxyAsGoDoes(String entries, String host, boolean direct) throws MalformedURLException {
        assertThat(proxy("https://" + host, Map.of("HTTPS_PROXY", "proxy.example:3128", "NO_PROXY", entries)))
                .isEqualTo(direct ? DIRECT : "HTTP proxy.example:3128");
    }

    @Test
    void theSchemeChoosesTheVariableAndCapitalsComeFirst() throws MalformedURLException {
        var variables = Map.of("HTTPS_PROXY", "socks5://a", "https_proxy", "http://b", "http_proxy", "http://c_d/");

        assertThat(proxy("https://api.example", variables)).isEqualTo("SOCKS5 a:1080");
        assertThat(proxy("http://api.example", variables)).isEqualTo("HTTP c_d:80");
        assertThat(proxy("https://api.example", Map.of("HTTP_PROXY", "http://c")))
                .isEqualTo(DIRECT);
    }

    @ParameterizedTest
    @CsvSource({
        "https://me:secret@a, TLS to a proxy is not supported",
        "socks4://me:secret@a, must start with",
        "http://me:secret:2@a, neither with a colon",
        "http://me:secret%zz@a, is not a URL",
        "http://me:secret@a:99999, is not a URL",
        "http://, is not a URL"
    })
    void namesAVariableThatItCannotFollowWithoutShowingIt(String value, String message) {
        assertThatThrownBy(() -> proxy("https://api.example", Map.of("https_proxy", value)))
                .isInstanceOf(KubeconfigException.class)
                .hasMessageStartingWith("https_proxy ")
                .hasMessageContaining(message)
                .hasMessageNotContaining("secret");
    }

    private static String proxy(String server, Map<String, String> variables) throws MalformedURLException {
        return ProxySettings.fromEnvironment(URI.create(server).toURL(), new Environment(variables))
                .map(ProxySettings::toString)
                .orElse(DIRECT);
    }
}
