package io.zonewarden.platform.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.Resource.Target;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Blocking requests to an API server, in Jackson trees: a typed model would drop fields that it does not know. fabric8
 * supplies the connection and its credentials. Every failure is an {@link ApiException}, and nothing is retried
 * unless {@link #retryingWhenAsked} says so.
 */
public class KubeApi {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(15);
    private static final int PAGE_SIZE = 500;
    private static final int RETRIES_WHEN_ASKED = 10;
    private static final String JSON = Transport.JSON;
    private static final String AS_OURS = "?fieldManager=zonewarden";

    private final Transport transport;

    /** What a read asks for; "" is the latest. */
    private final String readVersion;

    /** @param client asked on every request, so that it can be made on first use */
    public KubeApi(Supplier<KubernetesClient> client) {
        this(new Transport(client, () -> DEFAULT_TIMEOUT, Json.MAPPER::createParser, () -> {}, 0), "");
    }

    private KubeApi(Transport transport, String readVersion) {
        this.transport = transport;
        this.readVersion = readVersion;
    }

    public KubeApi readingWith(Transport.Parsers others) {
        return new KubeApi(transport.withParsers(others), readVersion);
    }

    /** The same API, where every blocking write waits for its turn. */
    public KubeApi pacedBy(WritePacer pacer) {
        return new KubeApi(transport.withPacer(pacer), readVersion);
    }

    /** For commands: a blocking request is repeated after a Retry-After that fits its time, and once after a 401. */
    public KubeApi retryingWhenAsked() {
        return new KubeApi(transport.withRetries(RETRIES_WHEN_ASKED), readVersion);
    }

    /** The same API, where all requests together must end within the given time from now. */
    public KubeApi within(Duration total) {
        long deadline = System.nanoTime() + total.toNanos();
        return new KubeApi(transport.withTimeout(() -> Duration.ofNanos(deadline - System.nanoTime())), readVersion);
    }

    /**
     * The same API, whose reads come from the API server's cache. That spares it etcd and the decoding of each object,
     * but may lag, and a list then comes in one compressed answer.
     */
    public KubeApi fromServerCache() {
        return new KubeApi(transport, "0");
    }

    public Optional<JsonNode> get(Target target) {
        String path = target.path() + (readVersion.isEmpty() ? "" : "?resourceVersion=" + readVersion);
        try {
            return Optional.of(transport.call("GET", path, JSON, null));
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

    /** Whether the CRD of a custom resource is missing or being deleted, which deletes every object of the kind. */
    public boolean isRemoved(Resource custom) {
        return get(Resource.CRDS.at(Key.clusterScoped(custom.qualifiedName())))
                .map(crd -> crd.path("metadata").hasNonNull("deletionTimestamp"))
                .orElse(true);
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

    /** A list, in pages, holding one object at a time. Returns its resourceVersion. */
    public String forEach(Resource resource, Selection selection, Consumer<JsonNode> items) {
        String next = "";
        JsonNode metadata;
        do {
            String path = query(resource, selection) + "&limit=" + PAGE_SIZE
                    + (next.isEmpty() ? parameter("resourceVersion", readVersion) : parameter("continue", next));
            HttpRequest.Builder request = transport.request(path, accept(selection, "PartialObjectMetadataList"));
            if (!readVersion.isEmpty()) {
                // A JVM that has just started spends more on decrypting a large answer than on parsing it.
                request.header("Accept-Encoding", "gzip");
            }
            metadata =
                    transport.exchange("GET " + resource.qualifiedName(), request, parser -> readPage(parser, items));
            next = Json.text(metadata, "continue");
        } while (!next.isEmpty());
        return Json.text(metadata, "resourceVersion");
    }

    public JsonNode create(Resource resource, JsonNode object) {
        return transport.call("POST", resource.collectionPath(Key.of(object).namespace()) + AS_OURS, JSON, object);
    }

    /** Throws unless the object, admission included, could be created once its name is free. Stores nothing. */
    public void requireCreatable(Resource resource, JsonNode object) {
        try {
            transport.call("POST", resource.collectionPath(Key.of(object).namespace()) + "?dryRun=All", JSON, object);
        } catch (ApiException e) {
            // The name is looked up last, after validation and admission.
            if (!e.isConflict() || !e.getMessage().endsWith("already exists")) {
                throw e;
            }
        }
    }

    /** The object as a create would store it. Admission's warnings are handed over even if it is refused. */
    public JsonNode dryRun(Resource resource, JsonNode object, Consumer<String> warnings) {
        String path = resource.collectionPath(Key.of(object).namespace());
        HttpRequest.Builder request =
                transport.request(path + "?dryRun=All", JSON).method("POST", JSON, object.toString());
        return transport.exchange("POST /" + path, request, warnings, Json.MAPPER::readTree);
    }

    /** A compare-and-swap when the object carries a resourceVersion. A field that an older CRD would drop is refused. */
    public JsonNode update(Target target, JsonNode object) {
        return transport.call("PUT", target.path() + AS_OURS + "&fieldValidation=Strict", JSON, object);
    }

    /**
     * Creates the object, or replaces it if it carries a resourceVersion, and gives its new resourceVersion. Alone among
     * these methods it does not block. What depends on it runs on the connection's event loop, and must not either.
     */
    public CompletableFuture<String> store(Resource resource, JsonNode object) {
        Key key = Key.of(object);
        boolean creates = !object.path("metadata").has("resourceVersion");
        String method = creates ? "POST" : "PUT";
        String path = creates
                ? resource.collectionPath(key.namespace())
                : resource.at(key).path();
        HttpRequest.Builder request = transport
                .request(path + AS_OURS, metadataOnly("PartialObjectMetadata"))
                .method(method, JSON, object.toString());
        return transport
                .exchangeAsync(method + " /" + path, request)
                .thenApply(stored -> Json.text(stored.path("metadata"), "resourceVersion"));
    }

    /** A compare-and-swap when the patch carries {@code metadata.resourceVersion}. */
    public JsonNode mergePatch(Target target, JsonNode patch) {
        return transport.call("PATCH", target.path() + AS_OURS, "application/merge-patch+json", patch);
    }

    /** Writes what differs between the object as it was read and as it is wanted, by compare-and-swap. Returns whether anything did. */
    public boolean change(Resource resource, JsonNode read, JsonNode wanted) {
        ObjectNode patch = MergePatch.between(read, wanted);
        if (patch.isEmpty()) {
            return false;
        }
        mergePatch(resource.at(Key.of(read)), MergePatch.guarded(patch, read));
        return true;
    }

    /** Server-side apply, taking over the fields that it sets. */
    public JsonNode apply(Target target, String fieldManager, JsonNode object) {
        String path = target.path() + "?force=true" + parameter("fieldManager", fieldManager);
        return transport.call("PATCH", path, "application/apply-patch+yaml", object);
    }

    /** Deletes the object if it still has this UID and, unless that is "", this resourceVersion. */
    public void delete(Target target, String uid, String resourceVersion) {
        ObjectNode options = Json.object().put("propagationPolicy", "Background");
        ObjectNode preconditions = options.putObject("preconditions").put("uid", uid);
        if (!resourceVersion.isEmpty()) {
            preconditions.put("resourceVersion", resourceVersion);
        }
        transport.call("DELETE", target.path(), JSON, options);
    }

    /** Removes a pod without waiting for its kubelet, so its containers may still be running. */
    public void forceDelete(Target pod, String uid) {
        ObjectNode options = Json.object().put("gracePeriodSeconds", 0);
        options.putObject("preconditions").put("uid", uid);
        transport.call("DELETE", pod.path(), JSON, options);
    }

    /** Fails with 429 if the pod's disruption budget does not allow it now. */
    public void evict(Key pod, String uid) {
        ObjectNode eviction = Json.object().put("apiVersion", "policy/v1").put("kind", "Eviction");
        eviction.putObject("metadata").put("namespace", pod.namespace()).put("name", pod.name());
        eviction.withObject("/deleteOptions/preconditions").put("uid", uid);
        transport.call("POST", Resource.PODS.at(pod, "eviction").path(), JSON, eviction);
    }

    /** Hands over watch events until the API server ends the watch, which it is asked to do after {@code length}. */
    public void watch(Resource resource, Selection selection, String from, Duration length, Consumer<JsonNode> events) {
        String path = query(resource, selection) + "&watch=true&allowWatchBookmarks=true&timeoutSeconds="
                + length.toSeconds() + parameter("resourceVersion", from);
        transport.exchange(
                "WATCH " + resource.qualifiedName(),
                transport.request(path, accept(selection, "PartialObjectMetadata")),
                in -> {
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

    /** Returns the page's metadata. */
    private JsonNode readPage(JsonParser page, Consumer<JsonNode> items) throws IOException {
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
                    transport.parsers().objectEnded(page);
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
        return selection.metadataOnly() ? metadataOnly(metadataKind) : JSON;
    }

    private static String metadataOnly(String kind) {
        return JSON + ";as=" + kind + ";g=meta.k8s.io;v=v1," + JSON;
    }

    private static String parameter(String name, String value) {
        return value.isEmpty() ? "" : "&" + name + "=" + URLEncoder.encode(value, StandardCharsets.UTF_8);
    }
}
