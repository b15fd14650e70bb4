package io.zonewarden.platform.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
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

    /** What keeps a cache current. */
    public interface Source {
        /** The version in use; empty while the API server does not serve the kind. */
        Optional<Resource> resource();

        /** Whether the cache is known to lag by less than {@link Informer#MAX_LAG}. */
        boolean fresh();
    }

    /** A cache's items by the object that each belongs to. */
    public static final class Index<T> {
        private final Map<Key, Map<Key, T>> byOwner = new ConcurrentHashMap<>();

        public List<T> get(Key owner) {
            return List.copyOf(byOwner.getOrDefault(owner, Map.of()).values());
        }
    }

    private final Function<JsonNode, T> projection;
    private final List<SizeLimit> limits;
    private final Map<Key, T> items = new ConcurrentHashMap<>();
    private final List<Listener<T>> listeners = new CopyOnWriteArrayList<>();
    private volatile Optional<Source> source = Optional.empty();

    /** An informer leaves out an object that is past a limit, or for which the projection throws. */
    public Cache(Function<JsonNode, T> projection, SizeLimit... limits) {
        this.projection = projection;
        this.limits = List.of(limits);
    }

    public void fedBy(Source feeder) {
        source = Optional.of(feeder);
    }

    public Optional<Resource> resource() {
        return source.flatMap(Source::resource);
    }

    public boolean fresh() {
        return source.filter(Source::fresh).isPresent();
    }

    /** Make it before any listener that reads it. */
    public Index<T> indexBy(Function<T, Key> ownerOf) {
        Index<T> index = new Index<>();
        listen((key, before, after) -> {
            if (after != null) {
                index.byOwner
                        .computeIfAbsent(ownerOf.apply(after), first -> new ConcurrentHashMap<>())
                        .put(key, after);
            }
            if (before != null && (after == null || !ownerOf.apply(after).equals(ownerOf.apply(before)))) {
                index.byOwner.computeIfPresent(ownerOf.apply(before), (owner, members) -> {
                    members.remove(key);
                    return members.isEmpty() ? null : members;
                });
            }
        });
        return index;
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
