package io.zonewarden.scheduler;

import io.zonewarden.json.Key;
import io.zonewarden.kube.certs.Subject;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request that may go ahead, as far as its head tells. */
record Call(Key cluster, Verb verb, int bytes) {
    static final int MAX_BYTES = 32 << 20;
    private static final Pattern PATH = Pattern.compile("/scheduler/([^/]+)/([^/]+)/(filter|prioritize)");

    enum Verb {
        FILTER,
        PRIORITIZE
    }

    static Call of(String method, String path, @Nullable String contentLength, Subject client) {
        Matcher parts = PATH.matcher(path);
        if (!parts.matches()) {
            throw new Refusal(404, "use /scheduler/{namespace}/{cluster}/filter or /prioritize");
        }
        Key cluster = new Key(parts.group(1), parts.group(2));
        if (!cluster.equals(new Key(client.organization(), client.commonName()))) {
            throw new Refusal(
                    403,
                    "this path needs a client certificate with O=%s and CN=%s; yours has O=%s and CN=%s"
                            .formatted(
                                    cluster.namespace(), cluster.name(), client.organization(), client.commonName()));
        }
        if (!method.equals("POST")) {
            throw new Refusal(405, "use POST");
        }
        if (contentLength == null || !contentLength.matches("\\d{1,18}")) {
            throw new Refusal(411, "send a Content-Length");
        }
        if (Long.parseLong(contentLength) > MAX_BYTES) {
            throw new Refusal(413, "the body is larger than 32 MiB; set nodeCacheCapable: true to send names only");
        }
        return new Call(
                cluster, Verb.valueOf(parts.group(3).toUpperCase(Locale.ROOT)), Integer.parseInt(contentLength));
    }
}
