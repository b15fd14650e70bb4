package io.zonewarden.platform.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one request to an API server in the time that is left, and turns every failure into an {@link ApiException}.
 *
 * @param beforeWrite may delay a blocking write
 * @param retries how often a blocking request may be repeated, when the API server asks for that
 */
record Transport(
        Supplier<KubernetesClient> client,
        Supplier<Duration> timeout,
        Parsers parsers,
        Runnable beforeWrite,
        int retries) {
    static final String JSON = "application/json";

    public interface Parsers {
        JsonParser open(InputStream body) throws IOException;

        /** An item of a list has been read. */
        default void objectEnded(JsonParser parser) {}
    }

    Transport withTimeout(Supplier<Duration> left) {
        return new Transport(client, left, parsers, beforeWrite, retries);
    }

    Transport withParsers(Parsers others) {
        return new Transport(client, timeout, others, beforeWrite, retries);
    }

    Transport withPacer(WritePacer pacer) {
        return new Transport(client, timeout, parsers, pacer::awaitTurn, retries);
    }

    Transport withRetries(int most) {
        return new Transport(client, timeout, parsers, beforeWrite, most);
    }

    /** Completes on the connection's event loop. */
    CompletableFuture<JsonNode> exchangeAsync(String what, HttpRequest.Builder request) {
        long left = timeout.get().toMillis();
        if (left <= 0) {
            return CompletableFuture.failedFuture(new ApiException(0, what + ": no time left"));
        }
        return client.get()
                .getHttpClient()
                .sendAsync(request.build(), byte[].class)
                .orTimeout(left, TimeUnit.MILLISECONDS)
                .handle((response, fault) -> {
                    if (fault != null) {
                        throw new ApiException(0, what + ": " + ResponseStream.describe(fault));
                    }
                    return parse(what, response);
                });
    }

    JsonNode call(String method, String path, String contentType, @Nullable JsonNode body) {
        HttpRequest.Builder request = request(path, JSON);
        if (body != null) {
            beforeWrite.run();
            request.method(method, contentType, body.toString());
        }
        return exchange(method + " /" + path.split("\\?", 2)[0], request, parser -> {
            JsonNode answer = Json.MAPPER.readTree(parser);
            return answer == null ? Json.object() : answer;
        });
    }

    HttpRequest.Builder request(String path, String accept) {
        KubernetesClient connection = client.get();
        String server = connection.getMasterUrl().toString();
        return connection
                .getHttpClient()
                .newHttpRequestBuilder()
                .uri(server + (server.endsWith("/") ? "" : "/") + path)
                .header("Accept", accept);
    }

    interface BodyReader {
        JsonNode read(JsonParser body) throws IOException;
    }

    JsonNode exchange(String what, HttpRequest.Builder request, BodyReader reader) {
        return exchange(what, request, warning -> {}, reader);
    }

    JsonNode exchange(String what, HttpRequest.Builder request, Consumer<String> warnings, BodyReader reader) {
        try (ResponseStream body = send(what, request.build())) {
            body.warnings().forEach(warnings);
            if (body.code() / 100 != 2) {
                throw refusal(what, body.code(), body.readNBytes(64 << 10));
            }
            try (JsonParser parser = parsers.open(body.content())) {
                JsonNode result = reader.read(parser);
                // Reading to the end lets the connection be used again.
                body.transferTo(OutputStream.nullOutputStream());
                return result;
            }
        } catch (JsonProcessingException e) {
            // The parser's message quotes the body, which may be a Secret.
            throw new ApiException(0, what + ": the answer is not whole JSON");
        } catch (IOException e) {
            throw new ApiException(0, what + ": " + e.getMessage());
        }
    }

    private ResponseStream send(String what, HttpRequest request) throws IOException {
        for (int attempt = 0; ; attempt++) {
            Duration left = timeout.get();
            if (left.isNegative() || left.isZero()) {
                throw new ApiException(0, what + ": no time left");
            }
            ResponseStream body = new ResponseStream(client.get().getHttpClient(), request, left);
            // By the time that a 401 arrives here, the connection has fetched its token again.
            Optional<Duration> asked =
                    body.code() == 401 && attempt == 0 ? Optional.of(Duration.ZERO) : body.retryAfter();
            Optional<Duration> pause = attempt < retries ? asked : Optional.empty();
            if (pause.isEmpty() || pause.get().compareTo(timeout.get()) >= 0) {
                return body;
            }
            try (body) {
                // To cancel it would close a connection that the next request may already have taken.
                body.transferTo(OutputStream.nullOutputStream());
                Thread.sleep(pause.get().toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new ApiException(0, what + ": interrupted");
            }
        }
    }

    private static JsonNode parse(String what, HttpResponse<byte[]> response) {
        if (!response.isSuccessful()) {
            throw refusal(what, response.code(), response.body());
        }
        try {
            return Json.MAPPER.readTree(response.body());
        } catch (IOException e) {
            throw new ApiException(0, what + ": the answer is not whole JSON");
        }
    }

    private static ApiException refusal(String what, int code, byte[] status) {
        String message;
        try {
            message = Text.truncate(Json.text(Json.MAPPER.readTree(status), "message"), 1_000);
        } catch (IOException notAStatus) {
            message = "no details";
        }
        return new ApiException(code, what + ": HTTP " + code + ": " + message);
    }
}
