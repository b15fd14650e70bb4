package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pod may set only the sysctls that cannot affect its neighbours. */
final class Sysctls {
    /** Each with the minor version that allowed it. */
    private static final Map<String, Integer> SAFE = Map.ofEntries(
            Map.entry("kernel.shm_rmid_forced", 0),
            Map.entry("net.ipv4.ip_local_port_range", 0),
            Map.entry("net.ipv4.ip_unprivileged_port_start", 0),
            Map.entry("net.ipv4.ping_group_range", 0),
            Map.entry("net.ipv4.tcp_syncookies", 0),
            Map.entry("net.ipv4.ip_local_reserved_ports", 27),
            Map.entry("net.ipv4.tcp_fin_timeout", 29),
            Map.entry("net.ipv4.tcp_keepalive_intvl", 29),
            Map.entry("net.ipv4.tcp_keepalive_probes", 29),
            Map.entry("net.ipv4.tcp_keepalive_time", 29),
            Map.entry("net.ipv4.tcp_rmem", 32),
            Map.entry("net.ipv4.tcp_wmem", 32),
            Map.entry("net.ipv4.tcp_notsent_lowat", 37),
            Map.entry("net.ipv4.tcp_slow_start_after_idle", 37));

    private Sysctls() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        JsonNode sysctls = pod.securityContext().path("sysctls");
        for (int i = 0; i < sysctls.size(); i++) {
            String name = Json.text(sysctls.path(i), "name");
            Integer since = SAFE.get(name);
            if (since == null || !version.atLeast(since)) {
                found.add(pod, name, Fix.REMOVE, "securityContext", "sysctls", Integer.toString(i));
            }
        }
        return found.isEmpty() ? null : found.violation("forbidden sysctls", String.join(", ", found.values()));
    }
}
