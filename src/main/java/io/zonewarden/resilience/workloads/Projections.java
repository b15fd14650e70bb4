package io.zonewarden.resilience.workloads;

import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.TenantMemory;
import java.util.HashMap;
import java.util.Map;

/** Keeps once what many of a cluster's objects repeat, and counts all that is kept against the visit's memory. */
final class Projections {
    /** About what an entry of a list or a map costs beside its text. */
    private static final int ENTRY_BYTES = 80;

    private final Map<Object, Object> known = new HashMap<>();
    private final TenantMemory.Allowance memory;

    Projections(TenantMemory.Allowance memory) {
        this.memory = memory;
    }

    @SuppressWarnings("unchecked") // Equal values have one type.
    <T> T once(T value) {
        Object earlier = known.putIfAbsent(value, value);
        return earlier == null ? counted(value) : (T) earlier;
    }

    <T> T counted(T value) {
        String text = value.toString();
        count(text.length()
                + ENTRY_BYTES * (1 + text.chars().filter(c -> c == ',').count()));
        return value;
    }

    void count(long bytes) {
        if (!memory.take(bytes)) {
            throw new ApiException(0, memory.whyNot());
        }
    }
}
