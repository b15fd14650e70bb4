package io.zonewarden.platform.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Key;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Projections of one kind's objects, each of a bounded size whatever the object holds. One thread writes, usually an
 * {@link Informer}'s; any may read.
 */
public final class Cache<T> {
    /** Hears of a change to a projection, on the writer's thread: null before a create, and after a delete. */
    public interface Listener<T> {
        void changed(Key key, @Nullable T before, @Nullable T after);
    }

    private final Function<JsonNode, T> projection;
    private final List<SizeLimit> limits;
    private final Map<Key, T> items = new ConcurrentHashMap<>();
    private final List<Listener<T>> listeners = new CopyOnWriteArrayList<>();

    /** An informer leaves out an object that is past a limit, or for which the projection throws. */
    public Cache(Function<JsonNode, T> projection, SizeLimit... limits) {
        this.projection = projection;
        this.limits = List.of(limits);
    }

    /** Listeners hear only of later changes, so add them before the informer starts. */
    public void listen(Listener<T> listener) {
        listeners.add(listener);
    }

    /** Tells of the object that each changed item belongs to; of both, when it moves from one to another. */
    public void listenBy(Function<T, Key> ownerOf, Consumer<Key> listener) {
        listen((key, before, after) -> Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after))
                .map(ownerOf)
                .distinct()
                .forEach(listener));
    }

    public Optional<T> get(Key key) {
        return Optional.ofNullable(items.get(key));
    }

    public Set<Key> keys() {
        return Collections.unmodifiableSet(items.keySet());
    }

    public Collection<T> values() {
        return Collections.unmodifiableCollection(items.values());
    }

    public void put(JsonNode object) {
        Key key = Key.of(object);
        limits.forEach(limit -> limit.require(object));
        T after = projection.apply(object);
        T before = items.get(key);
        if (!after.equals(before)) {
            items.put(key, after);
            listeners.forEach(listener -> listener.changed(key, before, after));
        }
    }

    public void remove(Key key) {
        T before = items.remove(key);
        if (before != null) {
            listeners.forEach(listener -> listener.changed(key, before, null));
        }
    }
}
