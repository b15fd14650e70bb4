package io.zonewarden.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The load generator: wrk, posting one body over kept-alive HTTP/1.1 connections. */
record Wrk(String url, JsonNode body, String token, boolean pinned) {
    private static final int CONNECTIONS = 16;
    private static final int PACED_CONNECTIONS = 32;

    record Result(long requests, double perSecond, double p50Millis, double p99Millis) {}

    Result saturate(int seconds) throws IOException {
        return run(seconds, CONNECTIONS, 0);
    }

    /** Each connection pauses for a random time between requests, so the rate reached is a little lower. */
    Result pace(int seconds, double perSecond) throws IOException {
        return run(seconds, PACED_CONNECTIONS, PACED_CONNECTIONS * 1_000 / perSecond);
    }

    private Result run(int seconds, int connections, double pauseMillis) throws IOException {
        Path file = Files.write(Path.of("target/wrk-body.json"), Json.bytes(body));
        List<String> command = new ArrayList<>(pinned ? List.of("taskset", "-c", "1") : List.of());
        command.addAll(List.of(Prerequisites.program("wrk"), "-t1", "-c" + connections, "-d" + (seconds + 1) + "s"));
        command.addAll(token.isEmpty() ? List.of() : List.of("-H", "Authorization: Bearer " + token));
        command.addAll(List.of(
                "--timeout=10s",
                "-s",
                "src/bench/post.lua",
                url,
                "--",
                file.toString(),
                "" + connections,
                "" + pauseMillis));
        String out = Subprocess.run(command, Map.of(), "").orThrow();
        JsonNode result = Json.parse(out.substring(out.lastIndexOf('{')));
        long requests = result.path("requests").asLong();
        if (result.path("errors").asLong() > 0 || requests == 0) {
            throw new IllegalStateException("requests to " + url + " failed:\n" + out);
        }
        return new Result(
                requests,
                requests * 1e6 / (result.path("micros").asLong() - 1_000_000),
                result.path("p50").asLong() / 1e3,
                result.path("p99").asLong() / 1e3);
    }
}
