package io.zonewarden.webhook.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersEncoder;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Flags;
import io.netty.handler.codec.http2.Http2FrameTypes;
import io.netty.handler.codec.http2.Http2HeadersEncoder;
import java.io.DataInputStream;
import java.io.IOException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** Goes on using its connection after a GOAWAY, as does a real caller whose request crosses that frame on the wire. */
final class HeedlessHttp2Caller implements AutoCloseable {
    private final SSLSocket socket;
    private final Http2HeadersEncoder encoder = new DefaultHttp2HeadersEncoder();
    private int stream = -1;
    private boolean toldToGoAway;

    HeedlessHttp2Caller(SSLContext tls, int port) throws IOException {
        socket = (SSLSocket) tls.getSocketFactory().createSocket("127.0.0.1", port);
        socket.setSoTimeout(30_000);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {"h2"});
        socket.setSSLParameters(parameters);
        socket.getOutputStream().write(ByteBufUtil.getBytes(Http2CodecUtil.connectionPrefaceBuf()));
        write(Http2FrameTypes.SETTINGS, new Http2Flags(), 0, Unpooled.EMPTY_BUFFER);
    }

    /** The answer's body. The request's must fit in one frame. */
    String post(String path, String body) throws IOException, Http2Exception {
        stream += 2;
        ByteBuf headers = Unpooled.buffer();
        encoder.encodeHeaders(
                stream,
                new DefaultHttp2Headers()
                        .method("POST")
                        .scheme("https")
                        .authority("127.0.0.1")
                        .path(path),
                headers);
        write(Http2FrameTypes.HEADERS, new Http2Flags().endOfHeaders(true), stream, headers);
        write(Http2FrameTypes.DATA, new Http2Flags().endOfStream(true), stream, Unpooled.copiedBuffer(body, UTF_8));
        return readAnswer();
    }

    boolean toldToGoAway() {
        return toldToGoAway;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String readAnswer() throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        StringBuilder answer = new StringBuilder();
        while (true) {
            int length = in.readUnsignedByte() << 16 | in.readUnsignedShort();
            byte type = in.readByte();
            Http2Flags flags = new Http2Flags(in.readByte());
            boolean ours = in.readInt() == stream;
            byte[] payload = in.readNBytes(length);
            toldToGoAway |= type == Http2FrameTypes.GO_AWAY;
            if (ours && type == Http2FrameTypes.DATA) {
                answer.append(new String(payload, UTF_8));
            }
            if (ours && flags.endOfStream()) {
                return answer.toString();
            }
        }
    }

    private void write(byte type, Http2Flags flags, int streamId, ByteBuf payload) throws IOException {
        ByteBuf frame = Unpooled.buffer();
        Http2CodecUtil.writeFrameHeader(frame, payload.readableBytes(), type, flags, streamId);
        socket.getOutputStream().write(ByteBufUtil.getBytes(frame.writeBytes(payload)));
    }
}
