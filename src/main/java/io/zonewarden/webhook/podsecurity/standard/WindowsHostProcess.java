package io.zonewarden.webhook.podsecurity.standard;

import org.jspecify.annotations.Nullable;

/** A HostProcess container is Windows' privileged container. */
final class WindowsHostProcess {
    private WindowsHostProcess() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        for (Scope scope : pod.scopes()) {
            if (scope.securityContext()
                    .path("windowsOptions")
                    .path("hostProcess")
                    .booleanValue()) {
                found.add(scope, "true", "false", "securityContext", "windowsOptions", "hostProcess");
            }
        }
        if (found.isEmpty()) {
            return null;
        }
        return found.violation(
                "hostProcess", found.setters() + " must not set securityContext.windowsOptions.hostProcess=true");
    }
}
