package io.zonewarden.cli.check;

import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.FieldTypes;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import java.util.Set;

/** The fields of a pod that pod security reads. A check passes {@code hostPID: "true"}, because that is not true. */
final class PodFields {
    private static final FieldTypes TYPES = new FieldTypes("""
            metadata: {annotations: {}}
            spec:
              hostNetwork: boolean
              hostPID: boolean
              hostIPC: boolean
              hostUsers: boolean
              os: {name: text}
              runtimeClassName: text
              volumes: [{}]
              securityContext:
                <<: &context
                  runAsNonRoot: boolean
                  runAsUser: integer
                  seccompProfile: {type: text}
                  appArmorProfile: {type: text}
                  seLinuxOptions: {type: text, user: text, role: text}
                  windowsOptions: {hostProcess: boolean}
                sysctls: [{name: text}]
              containers: &containers
                - securityContext:
                    <<: *context
                    privileged: boolean
                    allowPrivilegeEscalation: boolean
                    procMount: text
                    capabilities: {add: [text], drop: [text]}
                  ports: [{hostPort: integer}]
                  livenessProbe: &handler {httpGet: {host: text}, tcpSocket: {host: text}}
                  readinessProbe: *handler
                  startupProbe: *handler
                  lifecycle: {postStart: *handler, preStop: *handler}
              initContainers: *containers
              ephemeralContainers: *containers
            """);

    /** The names under which a patch can add a violation. */
    static final Set<String> SENSITIVE =
            Set.of("hostNetwork", "hostPID", "hostIPC", "hostPath", "hostPort", "securityContext");

    private PodFields() {}

    /** Reports those of the wrong type. */
    static void check(Findings findings, PodTemplate pod) {
        TYPES.check(findings, FieldPath.of(pod.path().toArray(String[]::new)));
    }
}
