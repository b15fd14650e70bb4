package io.zonewarden.bench;

import io.zonewarden.testing.ProcessUsage;
import io.zonewarden.testing.Subprocess;
import java.util.List;
import java.util.Map;

/**
 * A webhook under test.
 *
 * @param validationPath where it validates pods
 * @param metricsPort 0 for a peer
 */
record Contender(String name, long pid, String url, String validationPath, int metricsPort, boolean jvm) {

    boolean ours() {
        return metricsPort != 0;
    }

    void allowCores(String cores) {
        Subprocess.run(List.of("taskset", "-apc", cores, String.valueOf(pid)), Map.of(), "");
    }

    void signal(String name) {
        Subprocess.run(List.of("kill", "-" + name, String.valueOf(pid)), Map.of(), "")
                .orThrow();
    }

    ProcessUsage usage() {
        return new ProcessUsage(pid);
    }
}
