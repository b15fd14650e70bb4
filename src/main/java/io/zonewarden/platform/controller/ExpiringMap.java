package io.zonewarden.platform.controller;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Remembers each value for a while. Any thread may use it. */
public final class ExpiringMap<K, V> {
    private record Timed<V>(V value, Instant until) {}

    /** Oldest first. */
    private final Map<K, Timed<V>> entries = new LinkedHashMap<>();

    private final Duration lifetime;
    private final InstantSource clock;

    public ExpiringMap(Duration lifetime, InstantSource clock) {
        this.lifetime = lifetime;
        this.clock = clock;
    }

    public synchronized Optional<V> get(K key) {
        return Optional.ofNullable(current().get(key)).map(Timed::value);
    }

    public boolean contains(K key) {
        return get(key).isPresent();
    }

    /** The value's time begins anew. */
    public synchronized void put(K key, V value) {
        current().remove(key);
        entries.put(key, new Timed<>(value, clock.instant().plus(lifetime)));
    }

    public synchronized void remove(K key) {
        entries.remove(key);
    }

    /** Loading may block, so it holds no lock, and two threads may both load. */
    public V get(K key, Supplier<V> load) {
        return get(key).orElseGet(() -> {
            V value = load.get();
            put(key, value);
            return value;
        });
    }

    private Map<K, Timed<V>> current() {
        Instant now = clock.instant();
        Iterator<Timed<V>> oldestFirst = entries.values().iterator();
        while (oldestFirst.hasNext() && !oldestFirst.next().until().isAfter(now)) {
            oldestFirst.remove();
        }
        return entries;
    }
}
