package io.zonewarden.webhook.podsecurity.standard;

import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Every check, with Kubernetes' ID and the minor version that introduced it, in the order of Kubernetes' messages. */
@SuppressWarnings("ImmutableEnumChecker")
public enum Check {
    APP_ARMOR("appArmorProfile", Level.BASELINE, 0, AppArmor::inspect),
    CAPABILITIES_BASELINE("capabilities_baseline", Level.BASELINE, 0, CapabilitiesBaseline::inspect),
    HOST_NAMESPACES("hostNamespaces", Level.BASELINE, 0, HostNamespaces::inspect),
    HOST_PATH_VOLUMES("hostPathVolumes", Level.BASELINE, 0, HostPathVolumes::inspect),
    HOST_PORTS("hostPorts", Level.BASELINE, 0, HostPorts::inspect),
    HOST_PROBES("hostProbesAndHostLifecycle", Level.BASELINE, 34, HostProbes::inspect),
    PRIVILEGED("privileged", Level.BASELINE, 0, Privileged::inspect),
    PROC_MOUNT_BASELINE("procMount", Level.BASELINE, 0, ProcMount::inspect),
    SE_LINUX("seLinuxOptions", Level.BASELINE, 0, SeLinux::inspect),
    SECCOMP_BASELINE("seccompProfile_baseline", Level.BASELINE, 0, SeccompBaseline::inspect),
    SYSCTLS("sysctls", Level.BASELINE, 0, Sysctls::inspect),
    WINDOWS_HOST_PROCESS("windowsHostProcess", Level.BASELINE, 0, WindowsHostProcess::inspect),
    PRIVILEGE_ESCALATION("allowPrivilegeEscalation", Level.RESTRICTED, 8, PrivilegeEscalation::inspect),
    CAPABILITIES_RESTRICTED("capabilities_restricted", Level.RESTRICTED, 22, CapabilitiesRestricted::inspect),
    PROC_MOUNT_RESTRICTED("procMount_restricted", Level.RESTRICTED, 35, ProcMount::inspect),
    RESTRICTED_VOLUMES("restrictedVolumes", Level.RESTRICTED, 0, RestrictedVolumes::inspect),
    RUN_AS_NON_ROOT("runAsNonRoot", Level.RESTRICTED, 0, RunAsNonRoot::inspect),
    RUN_AS_USER("runAsUser", Level.RESTRICTED, 23, RunAsUser::inspect),
    SECCOMP_RESTRICTED("seccompProfile_restricted", Level.RESTRICTED, 19, SeccompRestricted::inspect);

    /** Records what is wrong with a pod, and words it. Null means that the pod passes. */
    private interface Rule {
        @Nullable
        Violation inspect(PodTemplate pod, StandardVersion version, Offences found);
    }

    private final String id;
    private final Level level;
    private final int since;
    private final Rule rule;

    Check(String id, Level level, int since, Rule rule) {
        this.id = id;
        this.level = level;
        this.since = since;
        this.rule = rule;
    }

    public static Optional<Check> withId(String id) {
        return Arrays.stream(values()).filter(check -> check.id.equals(id)).findFirst();
    }

    public String id() {
        return id;
    }

    /** The most permissive level that has this check. */
    public Level level() {
        return level;
    }

    /** Whether the policy holds this pod to this check. */
    public boolean covers(PodTemplate pod, Policy policy) {
        return isPartOf(policy) && !spares(pod, policy.version());
    }

    /** False for a check that reads only the pod's own fields, which no image can be exempt from. */
    public boolean readsContainers() {
        return switch (this) {
            case HOST_NAMESPACES, HOST_PATH_VOLUMES, RESTRICTED_VOLUMES, SYSCTLS -> false;
            default -> true;
        };
    }

    boolean isPartOf(Policy policy) {
        return !level.stricterThan(policy.level()) && policy.version().atLeast(since);
    }

    /** The restricted check that refuses all that this one does, and so replaces it. */
    @Nullable
    Check stricterTwin() {
        return switch (this) {
            case CAPABILITIES_BASELINE -> CAPABILITIES_RESTRICTED;
            case HOST_PATH_VOLUMES -> RESTRICTED_VOLUMES;
            case PROC_MOUNT_BASELINE -> PROC_MOUNT_RESTRICTED;
            case SECCOMP_BASELINE -> SECCOMP_RESTRICTED;
            default -> null;
        };
    }

    @Nullable
    Violation inspect(PodTemplate pod, StandardVersion version) {
        return rule.inspect(pod, version, new Offences(this));
    }

    /** A Windows pod may not set Linux's fields, and root in a user namespace is not the node's root. */
    private boolean spares(PodTemplate pod, StandardVersion version) {
        return switch (this) {
            case PRIVILEGE_ESCALATION, CAPABILITIES_RESTRICTED, SECCOMP_RESTRICTED ->
                version.atLeast(25) && pod.isWindows();
            case PROC_MOUNT_BASELINE, RUN_AS_NON_ROOT, RUN_AS_USER -> version.atLeast(35) && pod.inUserNamespace();
            default -> false;
        };
    }
}
