package io.zonewarden.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** One HTTP/1.1 connection to a service on loopback, for requests that a real client would not leave unfinished. */
public final class RawCaller implements AutoCloseable {
    private final Socket plain = new Socket();
    private final Socket socket;

    public RawCaller(SSLContext tls, int port) throws IOException {
        // Small, so that an answer which is not read stays with the service.
        plain.setReceiveBufferSize(4 << 10);
        plain.connect(new InetSocketAddress("127.0.0.1", port));
        socket = tls.getSocketFactory().createSocket(plain, "127.0.0.1", port, true);
        socket.setSoTimeout(60_000);
        // Four times as quick as AES in a JVM without the optimising compiler.
        ((SSLSocket) socket).setEnabledCipherSuites(new String[] {"TLS_CHACHA20_POLY1305_SHA256"});
    }

    /** Sends a request's headers, and none of its body. */
    public RawCaller announce(String path, int length) throws IOException {
        return head(path, "Content-Length: " + length);
    }

    public RawCaller post(String path, byte[] body) throws IOException {
        return announce(path, body.length).write(body);
    }

    /** Sends one chunk of so many bytes, and not the last one. */
    public RawCaller chunk(String path, int length) throws IOException {
        return head(path, "Transfer-Encoding: chunked")
                .write((Integer.toHexString(length) + "\r\n").getBytes(UTF_8))
                .write(new byte[length]);
    }

    public RawCaller write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return this;
    }

    public String statusLine() throws IOException {
        String line = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
        if (line == null) {
            throw new EOFException("the service hung up without an answer");
        }
        return line;
    }

    /** Without TLS's farewell, as when a caller dies. */
    @Override
    public void close() throws IOException {
        plain.close();
    }

    private RawCaller head(String path, String framing) throws IOException {
        return write(("POST " + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\n" + framing + "\r\n\r\n").getBytes(UTF_8));
    }
}
