package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A user's {@code as} and its kin, on every request. */
final class Impersonation implements Interceptor {
    private final List<Map.Entry<String, String>> headers = new ArrayList<>();

    Impersonation(KubeconfigEntry user) {
        if (user.has("as")) {
            add("Impersonate-User", user, "as", user.text("as"));
        }
        if (user.has("as-uid")) {
            add("Impersonate-Uid", user, "as-uid", user.text("as-uid"));
        }
        user.texts("as-groups").forEach(group -> add("Impersonate-Group", user, "as-groups", group));
        KubeconfigEntry extra = user.child("as-user-extra");
        extra.fields().fieldNames().forEachRemaining(key -> {
            String escaped = URLEncoder.encode(key, StandardCharsets.UTF_8).replace("+", "%20");
            extra.texts(key).forEach(value -> add("Impersonate-Extra-" + escaped, extra, key, value));
        });
        // The API server would trim a blank name, and take the request as our own.
        if (!headers.isEmpty() && user.text("as").isBlank()) {
            throw user.invalid("as", "must name a user, also for as-uid, as-groups and as-user-extra");
        }
    }

    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
        headers.forEach(header -> builder.header(header.getKey(), header.getValue()));
    }

    boolean isSameAs(Impersonation other) {
        return headers.equals(other.headers);
    }

    private void add(String header, KubeconfigEntry entry, String field, String value) {
        if (value.chars().anyMatch(Character::isISOControl)) {
            throw entry.invalid(field, "holds a line break or another control character: remove it");
        }
        // The API server reads UTF-8, and our transport writes one byte for each character.
        byte[] bytes = value.trim().getBytes(StandardCharsets.UTF_8);
        headers.add(Map.entry(header, new String(bytes, StandardCharsets.ISO_8859_1)));
    }
}
