package io.zonewarden.platform.kube;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import io.zonewarden.platform.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses one tenant's answers. A limit on bytes does not bound a tree: an empty object takes two. */
final class TenantParsers implements Transport.Parsers {
    private static final int MAX_OBJECT_TOKENS = 20_000;

    /** These lists are most of a pod or a Node, and nothing reads them. They are read as empty. */
    private static final Set<String> SKIPPED = Set.of(
            "args",
            "command",
            "containerStatuses",
            "env",
            "images",
            "initContainerStatuses",
            "managedFields",
            "volumeMounts");

    /** Unlike {@link Json#FORGETFUL}, it has the parser's usual limits on depth and on the length of a name. */
    private static final JsonFactory FORGETFUL = Json.FORGETFUL
            .rebuild()
            .streamReadConstraints(StreamReadConstraints.defaults())
            .build();

    private final Runnable onObjectEnded;
    private int sinceLastObject;

    TenantParsers(Runnable onObjectEnded) {
        this.onObjectEnded = onObjectEnded;
    }

    @Override
    public void objectEnded() {
        sinceLastObject = 0;
        onObjectEnded.run();
    }

    @Override
    public JsonParser open(InputStream body) throws IOException {
        sinceLastObject = 0;
        return new JsonParserDelegate(FORGETFUL.createParser(body)) {
            @Override
            public @Nullable JsonToken nextToken() throws IOException {
                if (++sinceLastObject > MAX_OBJECT_TOKENS) {
                    throw new IOException("an object in the answer has more than 20,000 JSON tokens");
                }
                if (hasToken(JsonToken.START_ARRAY) && currentName() != null && SKIPPED.contains(currentName())) {
                    return delegate.skipChildren().currentToken();
                }
                return super.nextToken();
            }
        };
    }
}
