package io.zonewarden.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** An API server in memory, with versions and preconditions. A request that it does not model fails the test. */
public final class FakeApiServer extends KubeApi {
    /** Their controllers hold them with a finalizer. */
    private static final Set<String> DELETED_SLOWLY = Set.of("machines", "machinedeployments", "pods");

    private static final Map<String, LabelSelector> SELECTORS = new ConcurrentHashMap<>();

    /** @param after null for a deletion */
    public record Write(String plural, StoredObject target, JsonNode after) {}

    /** Called before each write that comes as a request, which it may refuse by throwing. The target is null for a create. */
    public final List<Consumer<Write>> admission = new ArrayList<>();

    /** Hears of the kind and key of every change. */
    BiConsumer<String, Key> watch = (plural, key) -> {};

    private final Map<String, Map<Key, StoredObject>> objects = new HashMap<>();
    private final Clock clock;
    private long version;

    public FakeApiServer(Clock clock) {
        super(() -> {
            throw new AssertionError("the fake API server does not model this request");
        });
        this.clock = clock;
    }

    /** Stores it, with no admission. */
    public StoredObject add(ObjectNode object) {
        String plural = Capi.resourceOf(object).plural();
        object.withObjectProperty("metadata")
                .put("uid", "uid" + ++version)
                .put("generation", 1)
                .put("creationTimestamp", clock.instant().toString());
        StoredObject stored =
                plural.equals("machines") ? new SimulatedMachine(this, object) : new StoredObject(this, plural, object);
        kind(plural).put(stored.key(), stored);
        changed(stored);
        return stored;
    }

    /** In the order of their creation. */
    public List<StoredObject> all(String plural) {
        return List.copyOf(kind(plural).values());
    }

    public Optional<StoredObject> find(String plural, Key key) {
        return Optional.ofNullable(kind(plural).get(key));
    }

    public void beginDeletion(StoredObject object) {
        if (!object.deleting()) {
            object.edit("/metadata").put("deletionTimestamp", clock.instant().toString());
        }
    }

    public void remove(StoredObject object) {
        kind(object.plural).remove(object.key());
        watch.accept(object.plural, object.key());
    }

    void changed(StoredObject object) {
        object.json.withObjectProperty("metadata").put("resourceVersion", String.valueOf(++version));
        object.forgetProjection();
        watch.accept(object.plural, object.key());
    }

    @Override
    public KubeApi within(Duration total) {
        return this;
    }

    @Override
    public KubeApi fromServerCache() {
        return this;
    }

    @Override
    public Optional<Resource> firstServed(List<Resource> candidates) {
        return Optional.of(candidates.get(0));
    }

    @Override
    public boolean isRemoved(Resource custom) {
        return false;
    }

    /** A provider's kind is served once an object of it is stored. */
    @Override
    public Optional<Resource> discover(String group, String kind) {
        String plural = kind.toLowerCase(Locale.ROOT) + "s";
        return kind(plural).isEmpty() ? Optional.empty() : Optional.of(new Resource(group, "v1", plural));
    }

    @Override
    public void requireCreatable(Resource resource, JsonNode object) {
        admit(new Write(resource.plural(), null, object));
    }

    @Override
    public Optional<JsonNode> get(Resource.Target target) {
        return find(target).map(found -> found.json.deepCopy());
    }

    @Override
    public String forEach(Resource resource, Selection selection, Consumer<JsonNode> items) {
        LabelSelector selector = SELECTORS.computeIfAbsent(selection.labels(), LabelSelector::parse);
        for (StoredObject object : kind(resource.plural()).values()) {
            if (selector.matches(Json.stringMap(object.json.path("metadata").path("labels")))) {
                items.accept(object instanceof SimulatedMachine ? object.json : object.json.deepCopy());
            }
        }
        return String.valueOf(version);
    }

    @Override
    public JsonNode create(Resource resource, JsonNode object) {
        admit(new Write(resource.plural(), null, object));
        if (resource.equals(Resource.EVENTS)) {
            return object;
        }
        if (find(resource.plural(), Key.of(object)).isPresent()) {
            throw new ApiException(409, Key.of(object) + " already exists");
        }
        return add(object.deepCopy()).json.deepCopy();
    }

    @Override
    public JsonNode update(Resource.Target target, JsonNode object) {
        return write(
                target,
                object,
                after -> after.setAll(object.<ObjectNode>deepCopy().retain("data", "spec")));
    }

    @Override
    public JsonNode mergePatch(Resource.Target target, JsonNode patch) {
        return write(target, patch, after -> MergePatch.apply(after, patch));
    }

    /** As if the manager owned the whole spec. */
    @Override
    public JsonNode apply(Resource.Target target, String fieldManager, JsonNode object) {
        ObjectNode applied = object.deepCopy();
        ObjectNode owned = applied.withArray("/metadata/managedFields")
                .addObject()
                .put("manager", fieldManager)
                .withObject("/fieldsV1/f:metadata/f:annotations");
        object.at("/metadata/annotations").fieldNames().forEachRemaining(name -> owned.putObject("f:" + name));
        if (find(target).isEmpty()) {
            return create(Capi.resourceOf(object), applied);
        }
        return write(target, object, after -> {
            MergePatch.apply(after, applied);
            after.set("spec", applied.get("spec"));
        });
    }

    @Override
    public void delete(Resource.Target target, String uid, String resourceVersion) {
        StoredObject stored = require(target, resourceVersion);
        if (!stored.uid().equals(uid)) {
            throw new ApiException(409, target.path() + " is another object");
        }
        admit(new Write(stored.plural, stored, null));
        if (DELETED_SLOWLY.contains(stored.plural)) {
            beginDeletion(stored);
        } else {
            remove(stored);
        }
    }

    @Override
    public void forceDelete(Resource.Target pod, String uid) {
        StoredObject stored = require(pod, "");
        delete(pod, uid, "");
        remove(stored);
    }

    @Override
    public void evict(Key pod, String uid) {
        delete(Resource.PODS.at(pod), uid, "");
    }

    private JsonNode write(Resource.Target target, JsonNode request, Consumer<ObjectNode> change) {
        StoredObject stored = require(target, Json.text(request.path("metadata"), "resourceVersion"));
        ObjectNode after = stored.json.deepCopy();
        change.accept(after);
        admit(new Write(stored.plural, stored, after));
        if (!after.equals(stored.json)) {
            boolean newGeneration = !after.path("spec").equals(stored.json.path("spec"));
            stored.json.removeAll().setAll(after);
            stored.edit(newGeneration ? "/spec" : "");
        }
        return stored.json.deepCopy();
    }

    private void admit(Write write) {
        admission.forEach(check -> check.accept(write));
    }

    private StoredObject require(Resource.Target target, String resourceVersion) {
        StoredObject stored = find(target).orElseThrow(() -> new ApiException(404, target.path() + " not found"));
        if (!resourceVersion.isEmpty()
                && !resourceVersion.equals(Json.text(stored.json.path("metadata"), "resourceVersion"))) {
            throw new ApiException(409, target.path() + " has been modified");
        }
        return stored;
    }

    private Optional<StoredObject> find(Resource.Target target) {
        String[] path = target.path().split("/");
        int name = path.length - (path[path.length - 1].equals("status") ? 2 : 1);
        return find(path[name - 1], new Key(path[name - 3].equals("namespaces") ? path[name - 2] : "", path[name]));
    }

    private Map<Key, StoredObject> kind(String plural) {
        return objects.computeIfAbsent(plural, first -> new LinkedHashMap<>());
    }
}
