package io.zonewarden.platform.kube;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import io.zonewarden.platform.json.Json;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses one tenant's answers. A limit on bytes does not bound a tree: an empty object takes two. */
final class TenantParsers implements Transport.Parsers {
    /** Far above any real Node. */
    private static final int MAX_OBJECT_BYTES = 1 << 20;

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

    private final TenantMemory.Allowance memory;

    /** The bytes of the objects that are being read, of all answers together, and the most that they have been. */
    private long held;

    private long mostHeld;

    TenantParsers(TenantMemory.Allowance memory) {
        this.memory = memory;
    }

    @Override
    public JsonParser open(InputStream body) throws IOException {
        return new BoundedParser(new BoundedBody(body));
    }

    @Override
    public void objectEnded(JsonParser parser) {
        BoundedParser bounded = (BoundedParser) parser;
        bounded.objectTokens = 0;
        bounded.body.release();
    }

    private synchronized void hold(long bytes) throws IOException {
        held += bytes;
        // A tree is a few times as large as its text.
        if (held > mostHeld && !memory.take(4 * (held - mostHeld))) {
            throw new IOException(memory.whyNot());
        }
        mostHeld = Math.max(mostHeld, held);
    }

    private synchronized void letGo(long bytes) {
        held -= bytes;
    }

    private final class BoundedBody extends FilterInputStream {
        private long objectBytes;

        BoundedBody(InputStream body) {
            super(body);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            int read = super.read(target, offset, length);
            if (objectBytes + read > MAX_OBJECT_BYTES) {
                throw new IOException("an object in the answer is larger than 1 MiB");
            }
            if (read > 0) {
                objectBytes += read;
                hold(read);
            }
            return read;
        }

        @Override
        public void close() throws IOException {
            release();
            super.close();
        }

        void release() {
            letGo(objectBytes);
            objectBytes = 0;
        }
    }

    private static final class BoundedParser extends JsonParserDelegate {
        private final BoundedBody body;
        private int objectTokens;

        BoundedParser(BoundedBody body) throws IOException {
            super(FORGETFUL.createParser(body));
            this.body = body;
        }

        @Override
        public @Nullable JsonToken nextToken() throws IOException {
            if (++objectTokens > MAX_OBJECT_TOKENS) {
                throw new IOException("an object in the answer has more than 20,000 JSON tokens");
            }
            if (hasToken(JsonToken.START_ARRAY) && currentName() != null && SKIPPED.contains(currentName())) {
                return delegate.skipChildren().currentToken();
            }
            return super.nextToken();
        }
    }
}
