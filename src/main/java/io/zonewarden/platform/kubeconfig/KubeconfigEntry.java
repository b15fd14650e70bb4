package io.zonewarden.platform.kubeconfig;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Pem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A mapping in a kubeconfig. A value of the wrong type is refused, since to skip it could change who we act as.
 *
 * @param prefix what goes before a field's name in a message, such as {@code user "admin": exec.}
 */
record KubeconfigEntry(Path file, String prefix, JsonNode fields) {
    private static final int MAX_FILE_BYTES = 4 << 20;

    boolean has(String field) {
        JsonNode value = fields.path(field);
        return Json.isSet(value) && !"".equals(value.textValue());
    }

    /** "" when it is absent. */
    String text(String field) {
        JsonNode value = fields.path(field);
        if (has(field) && !value.isTextual()) {
            throw invalid(field, "must be text: put it in quotes");
        }
        return Json.text(value);
    }

    boolean flag(String field) {
        if (has(field) && !fields.path(field).isBoolean()) {
            throw invalid(field, "must be true or false, without quotes");
        }
        return fields.path(field).booleanValue();
    }

    List<String> texts(String field) {
        JsonNode list = list(field);
        if (!list.valueStream().allMatch(JsonNode::isTextual)) {
            throw invalid(field, "must be a list of text: put each item in quotes");
        }
        return Json.strings(list);
    }

    KubeconfigEntry child(String field) {
        return mapping(field, fields.path(field));
    }

    List<KubeconfigEntry> children(String field) {
        JsonNode list = list(field);
        return IntStream.range(0, list.size())
                .mapToObj(index -> mapping(field + "[" + index + "]", list.get(index)))
                .toList();
    }

    /** A relative path starts at the kubeconfig that holds it. */
    Path path(String field) {
        try {
            return file.toAbsolutePath().resolveSibling(text(field));
        } catch (InvalidPathException e) {
            throw invalid(field, "is not a path: " + e.getReason());
        }
    }

    /** The content of the file that the field names. */
    byte[] read(String field) {
        try (InputStream in = Files.newInputStream(path(field))) {
            byte[] content = in.readNBytes(MAX_FILE_BYTES + 1);
            if (content.length > MAX_FILE_BYTES) {
                throw invalid(field, "names a file of more than 4 MiB: check the path");
            }
            return content;
        } catch (IOException e) {
            // A key that was pasted here in place of a path must not be shown.
            String path = text(field).length() < 200 ? path(field).toString() : "a file";
            throw invalid(field, "names " + path + ", which cannot be read: check its path and permissions");
        }
    }

    /** From the file that the field names, or from its twin that ends in {@code -data}. */
    Optional<Pem> pem(String field) {
        String inline = field + "-data";
        if (has(field) && has(inline)) {
            throw invalid(field, "and " + inline + " are both set: keep one");
        }
        if (has(field)) {
            return Optional.of(Pem.decode(place(field), read(field)));
        }
        if (!has(inline)) {
            return Optional.empty();
        }
        try {
            byte[] content = Base64.getDecoder().decode(text(inline).replaceAll("\\s", ""));
            return Optional.of(Pem.decode(place(inline), content));
        } catch (IllegalArgumentException e) {
            throw invalid(inline, "is not base64: encode the whole PEM file");
        }
    }

    KubeconfigException invalid(String field, String problem) {
        return new KubeconfigException(place(field) + " " + problem);
    }

    /** Never shows the fields: some are credentials. */
    @Override
    public String toString() {
        return place("");
    }

    private String place(String field) {
        return file + ": " + prefix + field;
    }

    private JsonNode list(String field) {
        if (has(field) && !fields.path(field).isArray()) {
            throw invalid(field, "must be a list");
        }
        return fields.path(field);
    }

    private KubeconfigEntry mapping(String name, JsonNode value) {
        if (Json.isSet(value) && !value.isObject()) {
            throw invalid(name, "must be a mapping: check its indentation");
        }
        return new KubeconfigEntry(file, prefix + name + ".", value);
    }
}
