package io.zonewarden.scheduler;

import io.zonewarden.platform.certs.Subject;
import io.zonewarden.platform.http.RefusedException;
import io.zonewarden.platform.json.Key;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A scheduler's request whose path, client certificate and headers have been checked. */
record ExtenderCall(Key cluster, Verb verb, int bytes) {
    static final int MAX_BYTES = 32 << 20;
    private static final Pattern PATH = Pattern.compile("/scheduler/([^/]+)/([^/]+)/(filter|prioritize)");

    enum Verb {
        FILTER,
        PRIORITIZE
    }

    static ExtenderCall of(String method, String path, @Nullable String contentLength, Subject client) {
        Matcher parts = PATH.matcher(path);
        if (!parts.matches()) {
            throw new RefusedException(404, "use /scheduler/{namespace}/{cluster}/filter or /prioritize");
        }
        Key cluster = new Key(parts.group(1), parts.group(2));
        if (!cluster.equals(new Key(client.organization(), client.commonName()))) {
            throw new RefusedException(
                    403,
                    "this path needs a client certificate with O=%s and CN=%s; yours has O=%s and CN=%s"
                            .formatted(
                                    cluster.namespace(), cluster.name(), client.organization(), client.commonName()));
        }
        if (!method.equals("POST")) {
            throw new RefusedException(405, "use POST");
        }
        if (contentLength == null || !contentLength.matches("\\d{1,18}")) {
            throw new RefusedException(411, "send a Content-Length");
        }
        if (Long.parseLong(contentLength) > MAX_BYTES) {
            throw new RefusedException(
                    413, "the body is larger than 32 MiB; set nodeCacheCapable: true to send names only");
        }
        return new ExtenderCall(
                cluster, Verb.valueOf(parts.group(3).toUpperCase(Locale.ROOT)), Integer.parseInt(contentLength));
    }
}
