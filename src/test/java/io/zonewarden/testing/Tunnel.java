package io.zonewarden.testing;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A forward proxy that speaks HTTP's CONNECT and SOCKS5. Whatever host is asked for, it dials that port on loopback. */
public final class Tunnel implements AutoCloseable {
    private static final Pattern LOGIN = Pattern.compile("(?i)Proxy-Authorization: Basic (\\S+)");

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<String> calls = new ConcurrentLinkedQueue<>();

    public Tunnel() throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket caller = listener.accept();
                threads.submit(() -> relay(caller));
            }
        });
    }

    public String url(String scheme) {
        return scheme + "://127.0.0.1:" + listener.getLocalPort();
    }

    /** The distinct hosts asked for since the last call, each after any login and an @. */
    public List<String> takeCalls() {
        List<String> taken = calls.stream().distinct().toList();
        calls.clear();
        return taken;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private long relay(Socket caller) throws IOException {
        try (caller) {
            DataInputStream in = new DataInputStream(caller.getInputStream());
            OutputStream out = caller.getOutputStream();
            int port = in.read() == 5 ? socks(in, out) : connect(in, out);
            try (Socket server = new Socket(listener.getInetAddress(), port)) {
                threads.submit(() -> server.getInputStream().transferTo(out));
                return in.transferTo(server.getOutputStream());
            }
        }
    }

    private int connect(DataInputStream in, OutputStream out) throws IOException {
        String head = "";
        while (!head.endsWith("\r\n\r\n")) {
            head += (char) in.readUnsignedByte();
        }
        String[] target = head.split(" ")[1].split(":");
        Matcher login = LOGIN.matcher(head);
        calls.add((login.find() ? text(Base64.getDecoder().decode(login.group(1))) + "@" : "") + target[0]);
        out.write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
        return Integer.parseInt(target[1]);
    }

    private int socks(DataInputStream in, OutputStream out) throws IOException {
        in.skipNBytes(in.read());
        out.write(new byte[] {5, 0});
        in.skipNBytes(3);
        boolean named = in.read() == 3;
        byte[] host = in.readNBytes(named ? in.read() : 4);
        calls.add(named ? text(host) : InetAddress.getByAddress(host).getHostAddress());
        int port = in.readUnsignedShort();
        out.write(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
        return port;
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
