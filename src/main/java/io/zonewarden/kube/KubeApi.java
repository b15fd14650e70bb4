package io.zonewarden.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Resource.Target;
import io.zonewarden.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Blocking requests to an API server, in Jackson trees: a typed model would drop fields that it does not know. fabric8
 * supplies the connection and its credentials. Every failure is an {@link ApiException}, and nothing is retried.
 */
public final class KubeApi {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(15);
    private static final int PAGE_SIZE = 500;
    private static final String JSON = "application/json";
    private static final String AS_OURS = "?fieldManager=zonewarden";

    private final Supplier<KubernetesClient> client;
    private final Supplier<Duration> timeout;
    private final Parsers parsers;

    interface Parsers {
        JsonParser open(InputStream body) throws IOException;
    }

    /** @param client asked on every request, so that it can be made on first use */
    public KubeApi(Supplier<KubernetesClient> client) {
        this(client, () -> DEFAULT_TIMEOUT, Json.MAPPER::createParser);
    }

    private KubeApi(Supplier<KubernetesClient> client, Supplier<Duration> timeout, Parsers parsers) {
        this.client = client;
        this.timeout = timeout;
        this.parsers = parsers;
    }

    KubeApi readingWith(Parsers others) {
        return new KubeApi(client, timeout, others);
    }

    /** The same API, where all requests together must end within the given time from now. */
    public KubeApi within(Duration total) {
        long deadline = System.nanoTime() + total.toNanos();
        return new KubeApi(client, () -> Duration.ofNanos(deadline - System.nanoTime()), parsers);
    }

    public Optional<JsonNode> get(Target target) {
        try {
            return Optional.of(call("GET", target.path(), JSON, null));
        } catch (ApiException e) {
            if (e.isNotFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The first of the candidates that the API server serves. */
    public Optional<Resource> firstServed(List<Resource> candidates) {
        return candidates.stream().filter(this::serves).findFirst();
    }

    /** The resource of a kind in one version, if it is served. */
    public Optional<Resource> discover(String group, String version, String kind) {
        return served(new Resource(group, version, ""))
                .filter(served -> Json.text(served, "kind").equals(kind))
                .map(served -> new Resource(group, version, Json.text(served, "name")))
                .filter(resource -> !resource.plural().contains("/"))
                .findFirst();
    }

    /** The resource of a kind in the best version that serves it. */
    public Optional<Resource> discover(String group, String kind) {
        return get(new Target("apis/" + Resource.segment(group))).stream()
                .flatMap(found -> found.path("versions").valueStream())
                .map(version -> discover(group, Json.text(version, "version"), kind))
                .filter(Optional::isPresent)
                .findFirst()
                .flatMap(found -> found);
    }

    public <T> List<T> list(Resource resource, Selection selection, Function<JsonNode, T> projection) {
        List<T> items = new ArrayList<>();
        forEach(resource, selection, item -> items.add(projection.apply(item)));
        return items;
    }

    /** A consistent list, in pages, holding one object at a time. Returns its resourceVersion. */
    public String forEach(Resource resource, Selection selection, Consumer<JsonNode> items) {
        String next = "";
        JsonNode metadata;
        do {
            String path = query(resource, selection) + "&limit=" + PAGE_SIZE + parameter("continue", next);
            HttpRequest.Builder request = request(path, accept(selection, "PartialObjectMetadataList"));
            metadata = exchange("GET " + resource.qualifiedName(), request, parser -> readPage(parser, items));
            next = Json.text(metadata, "continue");
        } while (!next.isEmpty());
        return Json.text(metadata, "resourceVersion");
    }

    public JsonNode create(Resource resource, JsonNode object) {
        return call("POST", resource.collectionPath(Key.of(object).namespace()) + AS_OURS, JSON, object);
    }

    /** Throws unless the object, admission included, could be created once its name is free. Stores nothing. */
    public void requireCreatable(Resource resource, JsonNode object) {
        try {
            call("POST", resource.collectionPath(Key.of(object).namespace()) + "?dryRun=All", JSON, object);
        } catch (ApiException e) {
            // The name is looked up last, after validation and admission.
            if (!e.isConflict() || !e.getMessage().endsWith("already exists")) {
                throw e;
            }
        }
    }

    /** A compare-and-swap when the object carries a resourceVersion. */
    public JsonNode update(Target target, JsonNode object) {
        return call("PUT", target.path() + AS_OURS, JSON, object);
    }

    /** A compare-and-swap when the patch carries {@code metadata.resourceVersion}. */
    public JsonNode mergePatch(Target target, JsonNode patch) {
        return call("PATCH", target.path() + AS_OURS, "application/merge-patch+json", patch);
    }

    /** Server-side apply, taking over the fields that it sets. */
    public JsonNode apply(Target target, String fieldManager, JsonNode object) {
        String path = target.path() + "?force=true" + parameter("fieldManager", fieldManager);
        return call("PATCH", path, "application/apply-patch+yaml", object);
    }

    /** Deletes the object if it still has this UID and, unless that is "", this resourceVersion. */
    public void delete(Target target, String uid, String resourceVersion) {
        ObjectNode options = Json.object().put("propagationPolicy", "Background");
        ObjectNode preconditions = options.putObject("preconditions").put("uid", uid);
        if (!resourceVersion.isEmpty()) {
            preconditions.put("resourceVersion", resourceVersion);
        }
        call("DELETE", target.path(), JSON, options);
    }

    /** Hands over watch events until the API server ends the watch, which it is asked to do after {@code length}. */
    void watch(Resource resource, Selection selection, String from, Duration length, Consumer<JsonNode> events) {
        String path = query(resource, selection) + "&watch=true&allowWatchBookmarks=true&timeoutSeconds="
                + length.toSeconds() + parameter("resourceVersion", from);
        exchange("WATCH " + resource.qualifiedName(), request(path, accept(selection, "PartialObjectMetadata")), in -> {
            while (in.nextToken() != null) {
                events.accept(Json.MAPPER.readTree(in));
            }
            return Json.object();
        });
    }

    private boolean serves(Resource resource) {
        return served(resource).anyMatch(served -> Json.text(served, "name").equals(resource.plural()));
    }

    private Stream<JsonNode> served(Resource inGroupVersion) {
        return get(new Target(inGroupVersion.groupPath())).stream()
                .flatMap(served -> served.path("resources").valueStream());
    }

    private JsonNode call(String method, String path, String contentType, @Nullable JsonNode body) {
        HttpRequest.Builder request = request(path, JSON);
        if (body != null) {
            request.method(method, contentType, body.toString());
        }
        return exchange(method + " /" + path.replaceFirst("\\?.*", ""), request, parser -> {
            JsonNode answer = Json.MAPPER.readTree(parser);
            return answer == null ? Json.object() : answer;
        });
    }

    private HttpRequest.Builder request(String path, String accept) {
        KubernetesClient connection = client.get();
        return connection
                .getHttpClient()
                .newHttpRequestBuilder()
                .uri(connection.getMasterUrl().toString().replaceFirst("/?$", "/") + path)
                .header("Accept", accept);
    }

    private interface BodyReader {
        JsonNode read(JsonParser body) throws IOException;
    }

    private JsonNode exchange(String what, HttpRequest.Builder request, BodyReader reader) {
        Duration left = timeout.get();
        if (left.isNegative() || left.isZero()) {
            throw new ApiException(0, what + ": no time left");
        }
        try (ResponseStream body = new ResponseStream(client.get().getHttpClient(), request.build(), left)) {
            if (body.code() / 100 != 2) {
                throw new ApiException(body.code(), what + ": HTTP " + body.code() + ": " + refusal(body));
            }
            try (JsonParser parser = parsers.open(body)) {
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

    private static String refusal(ResponseStream body) throws IOException {
        byte[] status = body.readNBytes(64 << 10);
        try {
            return Text.truncate(Json.text(Json.MAPPER.readTree(status), "message"), 1_000);
        } catch (JsonProcessingException notAStatus) {
            return "no details";
        }
    }

    /** Returns the page's metadata. */
    private static JsonNode readPage(JsonParser page, Consumer<JsonNode> items) throws IOException {
        JsonNode metadata = Json.object();
        if (page.nextToken() != JsonToken.START_OBJECT) {
            throw new IOException("the answer is not a list");
        }
        for (String field = page.nextFieldName(); field != null; field = page.nextFieldName()) {
            JsonToken value = page.nextToken();
            if (field.equals("metadata")) {
                metadata = Json.MAPPER.readTree(page);
            } else if (field.equals("items") && value == JsonToken.START_ARRAY) {
                while (page.nextToken() != JsonToken.END_ARRAY) {
                    items.accept(Json.MAPPER.readTree(page));
                }
            } else {
                page.skipChildren();
            }
        }
        return metadata;
    }

    private static String query(Resource resource, Selection selection) {
        return resource.collectionPath(selection.namespace()) + "?pretty=false"
                + parameter("labelSelector", selection.labels()) + parameter("fieldSelector", selection.fields());
    }

    private static String accept(Selection selection, String metadataKind) {
        return selection.metadataOnly() ? JSON + ";as=" + metadataKind + ";g=meta.k8s.io;v=v1," + JSON : JSON;
    }

    private static String parameter(String name, String value) {
        return value.isEmpty() ? "" : "&" + name + "=" + URLEncoder.encode(value, StandardCharsets.UTF_8);
    }
}
