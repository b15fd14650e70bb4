package io.zonewarden.webhook.podsecurity;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Pods near the edge of the standards. Most are valid, and about a third break no rule but by omission. */
final class RandomPods {
    /** Fields that a pod's and a container's security contexts share. */
    private static final List<JsonNode> SHARED = choices(
            "runAsNonRoot: true",
            "runAsNonRoot: false",
            "runAsUser: 0",
            "runAsUser: 1000",
            "seccompProfile: {type: RuntimeDefault}",
            "seccompProfile: {type: Unconfined}",
            "seccompProfile: {type: Localhost, localhostProfile: p.json}",
            "appArmorProfile: {type: RuntimeDefault}",
            "appArmorProfile: {type: Unconfined}",
            "appArmorProfile: {type: Localhost, localhostProfile: p}",
            "seLinuxOptions: {type: container_t, level: s0}",
            "seLinuxOptions: {type: container_engine_t}",
            "seLinuxOptions: {type: spc_t, role: r}",
            "seLinuxOptions: {user: u}",
            "windowsOptions: {hostProcess: false}");

    private static final List<JsonNode> OWN = choices(
            "privileged: false",
            "{privileged: true, allowPrivilegeEscalation: null}",
            "allowPrivilegeEscalation: true",
            "allowPrivilegeEscalation: null",
            "procMount: Default",
            "capabilities: {}",
            "capabilities: {drop: [NET_RAW, all]}",
            "capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}",
            "capabilities: {add: [SYS_ADMIN, CHOWN, NET_RAW]}",
            "capabilities: {add: [KILL, SETUID], drop: [ALL]}",
            "capabilities: {add: [AUDIT_WRITE, DAC_OVERRIDE, FOWNER, FSETID, MKNOD, SETFCAP, SETGID, SETPCAP, SYS_CHROOT]}",
            "{capabilities: {add: [CAP_SYS_ADMIN]}, allowPrivilegeEscalation: null}",
            "capabilities: {add: [ALL]}");

    private static final List<JsonNode> HANDLERS = choices(
            "livenessProbe: {httpGet: {port: 80}}",
            "livenessProbe: {httpGet: {port: 80, host: b.example}}",
            "readinessProbe: {tcpSocket: {port: 80, host: a.example}}",
            "startupProbe: {httpGet: {port: 80, host: a.example}}",
            "lifecycle: {postStart: {httpGet: {port: 80, host: c.example}}}",
            "lifecycle: {preStop: {tcpSocket: {port: 80, host: d.example}}}");

    private static final List<JsonNode> VOLUMES = choices(
            "{}",
            "emptyDir: {}",
            "secret: {secretName: s}",
            "configMap: {name: c}",
            "csi: {driver: d.example}",
            "persistentVolumeClaim: {claimName: c}",
            "projected: {sources: []}",
            "downwardAPI: {}",
            "hostPath: {path: /a}",
            "hostPath: {path: /b}",
            "nfs: {server: s.example, path: /}",
            "gitRepo: {repository: r}",
            "cinder: {volumeID: v}",
            "flexVolume: {driver: d}");

    private static final List<String> SYSCTLS = List.of(
            "kernel.msgmax",
            "kernel.shm_rmid_forced",
            "net.ipv4.ip_local_port_range",
            "net.ipv4.tcp_syncookies",
            "net.ipv4.ping_group_range",
            "net.ipv4.ip_unprivileged_port_start",
            "net.ipv4.ip_local_reserved_ports",
            "net.ipv4.tcp_keepalive_time",
            "net.ipv4.tcp_fin_timeout",
            "net.ipv4.tcp_keepalive_intvl",
            "net.ipv4.tcp_keepalive_probes",
            "net.ipv4.tcp_rmem",
            "net.ipv4.tcp_wmem",
            "net.ipv4.tcp_notsent_lowat");
    private static final List<String> PROFILES = List.of("runtime/default", "unconfined", "localhost/p");
    private static final JsonNode HARDENED = yaml("""
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
            """);

    private final Random random;
    private int oddsOfAChange = 1;
    private boolean hardened;
    private boolean windows;

    RandomPods(long seed) {
        this.random = new Random(seed);
    }

    ObjectNode next() {
        oddsOfAChange = pick(List.of(3, 8, 30));
        hardened = random.nextBoolean();
        windows = random.nextInt(10) == 0;
        ObjectNode pod = Json.object().put("apiVersion", "v1").put("kind", "Pod");
        ObjectNode annotations =
                pod.putObject("metadata").put("generateName", "p-").putObject("annotations");
        ObjectNode spec = pod.putObject("spec");
        for (String name : List.of("web", "app", "log").subList(0, 1 + random.nextInt(3))) {
            spec.withArrayProperty("containers").add(longRunning(name, annotations));
        }
        sometimes(() -> spec.withArrayProperty("initContainers").add(container("init")));
        sometimes(() -> spec.withArrayProperty("initContainers")
                .add(longRunning("sidecar", annotations).put("restartPolicy", "Always")));
        for (int i = 0; i < 2; i++) {
            String name = "volume" + (9 - i);
            sometimes(() -> merge(spec.withArrayProperty("volumes").addObject().put("name", name), VOLUMES));
        }
        if (windows) {
            makeWindows(spec);
        } else {
            varyLinux(spec, annotations);
        }
        return pod;
    }

    /** One that could also be an ephemeral container of the last pod. */
    ObjectNode container(String name) {
        ObjectNode container = Json.object().put("name", name).put("image", "registry.example/" + name + ":1");
        if (windows) {
            sometimes(() -> container.putObject("securityContext").put("runAsNonRoot", random.nextBoolean()));
            return container;
        }
        if (hardened) {
            container.set("securityContext", HARDENED.deepCopy());
        }
        sometimes(() -> merge(container.withObjectProperty("securityContext"), SHARED));
        sometimes(() -> merge(container.withObjectProperty("securityContext"), OWN));
        return container;
    }

    /** Versions at and next to those that change a check are the likelier. */
    StandardVersion version(int newest) {
        int edge = pick(List.of(8, 19, 22, 23, 25, 27, 29, 31, 32, 34, 35, 37)) - random.nextInt(2);
        return new StandardVersion(random.nextBoolean() ? Math.min(edge, newest) : random.nextInt(newest + 1));
    }

    private ObjectNode longRunning(String name, ObjectNode annotations) {
        ObjectNode container = container(name);
        sometimes(() -> merge(container, HANDLERS));
        sometimes(() -> container
                .putArray("ports")
                .addObject()
                .put("containerPort", 80)
                .put("hostPort", random.nextBoolean() ? 0 : 1 + random.nextInt(2_000)));
        if (!windows && !container.path("securityContext").has("appArmorProfile")) {
            rarely(() -> annotations.put("container.apparmor.security.beta.kubernetes.io/" + name, pick(PROFILES)));
        }
        if (!windows && !hardened) {
            rarely(() -> annotations.put("container.seccomp.security.alpha.kubernetes.io/" + name, pick(PROFILES)));
        }
        return container;
    }

    private void makeWindows(ObjectNode spec) {
        spec.putObject("os").put("name", "windows");
        ObjectNode context = spec.putObject("securityContext");
        if (hardened) {
            context.put("runAsNonRoot", true);
        }
        sometimes(() -> {
            spec.put("hostNetwork", true);
            context.putObject("windowsOptions").put("hostProcess", true);
        });
    }

    private void varyLinux(ObjectNode spec, ObjectNode annotations) {
        sometimes(() -> merge(spec.withObjectProperty("securityContext"), SHARED));
        sometimes(() -> merge(spec.withObjectProperty("securityContext"), SHARED));
        rarely(() -> annotations.put("seccomp.security.alpha.kubernetes.io/pod", pick(PROFILES)));
        if (random.nextInt(6) == 0) {
            spec.put("hostUsers", false);
            sometimes(() -> spec.withObject("/containers/0/securityContext").put("procMount", "Unmasked"));
        } else {
            List.of("hostNetwork", "hostPID", "hostIPC").forEach(field -> rarely(() -> spec.put(field, true)));
        }
        if (!spec.has("hostNetwork") && !spec.has("hostIPC")) {
            sometimes(() -> Stream.of(pick(SYSCTLS), pick(SYSCTLS))
                    .distinct()
                    .forEach(name -> spec.withObjectProperty("securityContext")
                            .withArrayProperty("sysctls")
                            .addObject()
                            .put("name", name)
                            .put("value", "1")));
        }
    }

    private void merge(ObjectNode target, List<JsonNode> choices) {
        target.setAll(pick(choices).<ObjectNode>deepCopy());
    }

    private void sometimes(Runnable change) {
        if (random.nextInt(oddsOfAChange) == 0) {
            change.run();
        }
    }

    private void rarely(Runnable change) {
        if (random.nextInt(3) == 0) {
            sometimes(change);
        }
    }

    private <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    private static List<JsonNode> choices(String... texts) {
        return Stream.of(texts).<JsonNode>map(text -> yaml(text)).toList();
    }
}
