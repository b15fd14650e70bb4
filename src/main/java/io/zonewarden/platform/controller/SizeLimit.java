package io.zonewarden.platform.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;

/** The most that a {@link Cache} accepts of a part that it keeps whole, because cutting it would change its meaning. */
public record SizeLimit(String pointer, int kibibytes) {
    public static final SizeLimit LABELS = new SizeLimit("/metadata/labels", 16);

    /** Stands for the memory that a value takes beside its text. */
    private static final int BYTES_PER_VALUE = 16;

    void require(JsonNode object) {
        if (size(object.at(pointer)) > kibibytes * 1024L) {
            throw new IllegalArgumentException(
                    pointer.substring(1).replace('/', '.') + " is larger than " + kibibytes + " KiB; shorten it");
        }
    }

    private static long size(JsonNode value) {
        return BYTES_PER_VALUE
                + Json.text(value).length()
                + value.propertyStream()
                        .mapToLong(field -> field.getKey().length())
                        .sum()
                + value.valueStream().mapToLong(SizeLimit::size).sum();
    }
}
