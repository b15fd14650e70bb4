package io.zonewarden.testing;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A running etcd and kube-apiserver, which one test after another may use. */
final class ControlPlaneProcesses implements AutoCloseable {
    /** Beside etcd 3.4 these two slow lists down to seconds. */
    private static final String GATES =
            "--feature-gates=SizeBasedListCostEstimate=false,DetectCacheInconsistency=false";

    private final ControlPlaneLauncher launcher;
    private final Map<String, String> variables;
    private final List<String> flags;
    private final EtcdKeys keys;
    private Subprocess etcd;
    private Subprocess apiServer;

    ControlPlaneProcesses(Map<String, String> variables, List<String> flags) throws IOException {
        List.of("etcd", "kube-apiserver", "kubectl").forEach(Prerequisites::program);
        this.launcher = new ControlPlaneLauncher(ApiServer.newDirectory("processes"));
        this.variables = variables;
        this.flags = new ArrayList<>(flags);
        // An older version has neither gate.
        if (flags.stream().noneMatch(flag -> flag.startsWith("--emulated-version"))) {
            this.flags.add(GATES);
        }
        this.keys = new EtcdKeys(launcher.etcdUrl());
        launcher.startEtcd((program, arguments) -> etcd = start(program, arguments));
        startApiServer();
    }

    ControlPlaneLauncher launcher() {
        return launcher;
    }

    EtcdKeys keys() {
        return keys;
    }

    Subprocess apiServer() {
        return apiServer;
    }

    /** It does not wait. */
    void startApiServer() throws IOException {
        launcher.startApiServer(
                (program, arguments) -> apiServer = start(program, arguments), flags.toArray(String[]::new));
    }

    @Override
    public void close() {
        apiServer.close();
        etcd.close();
        Subprocess.run(List.of("rm", "-r", launcher.directory().resolve("etcd").toString()), Map.of(), "");
    }

    private Subprocess start(String program, String... arguments) {
        return Subprocess.start(program, List.of(arguments), variables, launcher.directory());
    }
}
