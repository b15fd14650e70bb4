package io.zonewarden.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/** The playground, started as a terminal would start it, with a home and a temporary folder of its own. */
final class Playground implements AutoCloseable {
    /** A foreground job leads its own process group and heeds SIGINT, even if our own parent ignores it. */
    private static final String AS_FOREGROUND_JOB = "$SIG{INT} = 'DEFAULT'; setpgrp; exec @ARGV";

    private final Path home;
    private final Map<String, String> variables = new HashMap<>();
    private final Subprocess process;

    Playground(Map<String, String> moreVariables) throws IOException {
        List.of("etcd", "kube-apiserver", "kubectl").forEach(Prerequisites::program);
        Path logs = Files.createTempDirectory(
                Files.createDirectories(Path.of("target/it").toAbsolutePath()), "playground");
        home = Files.createDirectory(logs.resolve("a user's home"));
        variables.putAll(Map.of(
                "HOME",
                home.toString(),
                "TMPDIR",
                home.toString(),
                "JAVA_HOME",
                System.getProperty("java.home"),
                "JAVA_OPTS",
                String.join(" ", Service.javaOptions())));
        String executable = System.getProperty("zonewarden.executable", ".jar");
        variables.put("PLAYGROUND_EXECUTABLE", executable.endsWith(".jar") ? "" : executable);
        variables.putAll(moreVariables);
        process = new Subprocess(
                List.of(
                        Prerequisites.program("perl"),
                        "-e",
                        AS_FOREGROUND_JOB,
                        Tutorial.read().startCommand()),
                variables,
                logs.resolve("playground.log"));
    }

    void awaitReady() {
        Awaitility.await().atMost(Duration.ofMinutes(3)).until(() -> {
            process.requireAlive();
            return process.log().contains("Ctrl-C stops it");
        });
    }

    Subprocess process() {
        return process;
    }

    URI metrics() {
        return URI.create(printed("http://\\S+/metrics"));
    }

    /** What a command shows in the second terminal. */
    String type(String command) {
        String script = printed("export KUBECONFIG=.*") + "\nexec 2>&1\n" + command;
        return Subprocess.run(List.of("sh", "-c", script), variables, "").out();
    }

    List<ProcessHandle> processes() {
        return ProcessHandle.of(process.pid()).orElseThrow().descendants().toList();
    }

    void pressCtrlC() {
        Subprocess.run(List.of("sh", "-c", "kill -s INT -- -" + process.pid()), Map.of(), "")
                .orThrow();
    }

    void assertNoFileIsLeft() {
        assertThat(home).isEmptyDirectory();
    }

    @Override
    public void close() {
        process.terminate();
        process.awaitExit();
    }

    private String printed(String pattern) {
        Matcher found = Pattern.compile(pattern).matcher(process.log());
        assertThat(found.find()).as("%s in:%n%s", pattern, process.log()).isTrue();
        return found.group();
    }
}
