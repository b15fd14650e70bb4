package io.zonewarden.platform.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.zonewarden.platform.json.Key;
import java.net.InetAddress;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KubeApiTest {
    private static final String SECRET = "/api/v1/namespaces/n/secrets/s";

    private final KubernetesMockServer server = new KubernetesMockServer(false);
    private KubernetesClient client;
    private final KubeApi api = new KubeApi(() -> client);

    @BeforeEach
    void start() {
        server.init(InetAddress.getLoopbackAddress(), 0);
        client = server.createClient(builder ->
                builder.editOrNewConfig().withRequestRetryBackoffLimit(0).endConfig());
    }

    @AfterEach
    void stop() {
        client.close();
        server.destroy();
    }

    @Test
    void listsPageByPage() {
        String list = "/api/v1/nodes?pretty=false&limit=500";
        server.expect()
                .withPath(list)
                .andReturn(200, "{\"items\":[{\"metadata\":{\"name\":\"a\"}}],\"metadata\":{\"continue\":\"x=\"}}")
                .once();
        server.expect()
                .withPath(list + "&continue=x%3D")
                .andReturn(200, "{\"metadata\":{},\"items\":[{\"metadata\":{\"name\":\"b\"}}]}")
                .once();

        assertThat(api.list(Resource.NODES, Selection.ALL, node -> Key.of(node).name()))
                .containsExactly("a", "b");
    }

    /** A server without a cache pages all the same, and refuses a resourceVersion beside a continue token. */
    @Test
    void asksTheServersCacheForAnObjectAndForAListsFirstPage() {
        String list = "/api/v1/nodes?pretty=false&limit=500";
        server.expect()
                .withPath(list + "&resourceVersion=0")
                .andReturn(200, "{\"items\":[{\"metadata\":{\"name\":\"a\"}}],\"metadata\":{\"continue\":\"x\"}}")
                .once();
        server.expect()
                .withPath(list + "&continue=x")
                .andReturn(200, "{\"metadata\":{},\"items\":[{\"metadata\":{\"name\":\"b\"}}]}")
                .once();
        server.expect()
                .withPath(SECRET + "?resourceVersion=0")
                .andReturn(200, "{}")
                .once();
        KubeApi cached = api.fromServerCache().within(Duration.ofMinutes(1));

        assertThat(cached.list(
                        Resource.NODES, Selection.ALL, node -> Key.of(node).name()))
                .containsExactly("a", "b");
        assertThat(cached.get(Resource.SECRETS.at(new Key("n", "s")))).isPresent();
    }

    @Test
    void aBrokenAnswerIsAnErrorThatDoesNotQuoteIt() {
        server.expect().withPath(SECRET).andReturn(200, "{\"data\": hunter2").once();

        assertThatThrownBy(() -> api.get(Resource.SECRETS.at(new Key("n", "s"))))
                .isInstanceOf(ApiException.class)
                .hasMessage("GET " + SECRET + ": the answer is not whole JSON");
    }

    @Test
    void aRefusalCarriesItsCodeAndMessageAndOnlyNotFoundIsEmpty() {
        server.expect()
                .withPath(SECRET)
                .andReturn(403, "{\"message\":\"no\\nway\"}")
                .once();

        assertThatThrownBy(() -> api.get(Resource.SECRETS.at(new Key("n", "s"))))
                .hasMessageEndingWith("HTTP 403: no\\u000away");
        assertThat(api.get(Resource.SECRETS.at(new Key("n", "absent")))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "..", "a/b", "%2e%2e"})
    void aNameCannotAddressAnythingElse(String name) {
        assertThatThrownBy(() -> Resource.SECRETS.at(new Key("n", name))).hasMessageContaining("cannot be the name");
    }
}
