package io.zonewarden.check;

import io.zonewarden.json.Key;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What some documents say that others are judged by. It notices when an answer that it gave has been overtaken. */
final class Surroundings<T> {
    private final Map<Key, T> known = new HashMap<>();
    private final Set<Key> asked = new HashSet<>();
    private boolean overtaken;

    void learn(Key key, T value) {
        overtaken |= !value.equals(known.put(key, value)) && asked.contains(key);
    }

    Optional<T> get(Key key) {
        asked.add(key);
        return Optional.ofNullable(known.get(key));
    }

    boolean overtaken() {
        return overtaken;
    }
}
