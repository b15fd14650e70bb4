package io.zonewarden.cli.common;

import io.zonewarden.platform.kube.Selection;
import picocli.CommandLine.Option;

/** kubectl's {@code -A}, for commands that also mix in {@link ConnectionOptions}. */
final class AllNamespacesOption {
    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Look in every namespace.")
    private boolean all;

    boolean all() {
        return all;
    }

    /** As in kubectl, it beats {@code -n}. */
    Selection selection(ConnectionOptions cluster) {
        return all ? Selection.ALL : Selection.in(cluster.namespace());
    }
}
