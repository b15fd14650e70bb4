package io.zonewarden.testing;

import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;

/** Like a Kubernetes Service: a new connection goes to the current endpoint, and an old one stays where it is. */
public final class Balancer implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx();
    private final int port = Subprocess.freePort();
    private volatile int endpoint;

    public Balancer(int firstEndpoint) {
        endpoint = firstEndpoint;
        NetClient client = vertx.createNetClient();
        vertx.createNetServer()
                .connectHandler(caller -> {
                    caller.pause();
                    client.connect(endpoint, "127.0.0.1")
                            .onFailure(refused -> caller.close())
                            .onSuccess(server -> {
                                caller.pipeTo(server);
                                server.pipeTo(caller);
                            });
                })
                .listen(port, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    public String url() {
        return "https://127.0.0.1:" + port;
    }

    public void sendTo(int newEndpoint) {
        endpoint = newEndpoint;
    }

    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }
}
