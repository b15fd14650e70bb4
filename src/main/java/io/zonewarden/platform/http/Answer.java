package io.zonewarden.platform.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;

/**
 * An HTTP response.
 *
 * @param body wraps one array or several, and needs no release
 */
public record Answer(int status, String contentType, ByteBuf body) {
    public static Answer json(ByteBuf body) {
        return new Answer(200, "application/json", body);
    }

    public static Answer json(byte[] body) {
        return json(Unpooled.wrappedBuffer(body));
    }

    public static Answer text(int status, String message) {
        byte[] line = (message + "\n").getBytes(StandardCharsets.UTF_8);
        return new Answer(status, "text/plain; charset=utf-8", Unpooled.wrappedBuffer(line));
    }

    public int length() {
        return body.readableBytes();
    }

    /** It copies nothing when asked for the whole of one array. */
    byte[] bytes(int from, int length) {
        return ByteBufUtil.getBytes(body, from, length, false);
    }
}
