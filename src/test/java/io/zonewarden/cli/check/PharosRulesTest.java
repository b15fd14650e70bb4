package io.zonewarden.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.yaml.Source;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PharosRulesTest {
    private static final String MASTER = "hosts:\n- {address: 192.0.2.1, role: master}\n";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            address: node-1.example.com, role: worker            |
            address: 192.0.2.1, role: worker, ssh_port: '2222'   |
            address: 192.0.2.1, role: worker                     | error host-duplicate address
            address: 192.0.2.1, role: worker, ssh_port: '22'     | error host-duplicate address
            address: 10.48.0.0, role: worker                     |
            address: 10.40.0.5, role: worker                     | error host-in-range address
            address: a, role: worker, private_address: 10.96.0.9 | error host-in-range private_address
            address: 'root@a', role: worker                      | error host-invalid address
            address: a, role: worker, bastion: {address: 1.2.3}  | error host-invalid bastion.address
            address: a                                           | error missing-field role
            address: a, role: Worker                             | error invalid-value role
            address: a, role: $ROLE                              | error unrendered-template role
            address: '${IP}', role: worker                       | error unrendered-template address
            address: '<%= ip %>', role: '<%= role %>'            | error unrendered-template address
            """)
    void hosts(String host, String expected) {
        assertHost(host, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            container_runtime: containerd                      |
            container_runtime: cri-o                           | warning runtime-cri-o container_runtime
            ssh_port: '65535'                                  |
            ssh_port: '65536'                                  | error invalid-value ssh_port
            ssh_port: 0                                        | error invalid-value ssh_port
            ssh_port: 22.5                                     | error invalid-value ssh_port
            labels: {example.com/disk: ssd, rack: 12, e: ''}   |
            labels: {a/b/c: x}                                 | error label-invalid labels[a/b/c]
            labels: {disk: fast ssd}                           | error label-invalid labels.disk
            labels: {disk: [ssd]}                              | error invalid-value labels.disk
            taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}, {key: a, value: b, effect: NoExecute}] |
            taints: []                                         | warning master-taint-dropped taints
            taints: [{key: a, effect: NoSchedule}]             | warning master-taint-dropped taints
            taints: [{key: a, value: -b, effect: NoSchedule}]  | warning master-taint-dropped taints, error taint-invalid taints[0].value
            taints: [{key: -a, effect: NoSchedule}]            | warning master-taint-dropped taints, error taint-invalid taints[0].key
            taints: [{key: a, effect: Never}]                  | warning master-taint-dropped taints, error invalid-value taints[0].effect
            """)
    void fieldsOfAMaster(String fields, String expected) {
        assertHost("address: a, role: master, " + fields, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            network:                                                |
            network: {dns_replicas: 1}                              |
            network: {dns_replicas: '2'}                            | error dns-replicas network.dns_replicas
            network: {service_cidr: 10.32.0.0/12}                   | error pods-in-services network.service_cidr
            network: {pod_network_cidr: 10.0.0.0/8}                 | warning services-in-pods network.pod_network_cidr
            network: {pod_network_cidr: 192.0.0.0/16}               | error host-in-range hosts[0].address
            network: {pod_network_cidr: 10.32.0.0}                  | error cidr-invalid network.pod_network_cidr
            network: {pod_network_cidr: [10.32.0.0/12]}             | error invalid-value network.pod_network_cidr
            network: {weave: {trusted_subnets: [lan]}}              | error cidr-invalid network.weave.trusted_subnets[0]
            network: {firewalld: {trusted_subnets: [192.0.2.9]}}    |
            network: {provider: custom, custom: {manifest_path: m}} |
            network: {provider: custom}                             | error custom-network-manifest network.custom.manifest_path
            api: {endpoint: 10.96.0.1}                              | error endpoint-in-range api.endpoint
            etcd: {endpoints: [e], certificate: c, key: k}          |
            etcd: {endpoints: [e], certificate: c}                  | error etcd-key-pair etcd.certificate
            etcd: {endpoints: [e], key: k}                          | error etcd-key-pair etcd.key
            kubelet: {read_only_port: false}                        |
            kubelet: {read_only_port: true}                         | warning kubelet-read-only-port kubelet.read_only_port
            kubelet: {cpu_cfs_quota_period: 10}                     | error invalid-value kubelet.cpu_cfs_quota_period
            container_runtime: {insecure_registries: []}            |
            container_runtime: {insecure_registries: [r]}           | warning insecure-registry container_runtime.insecure_registries[0]
            addons: {}                                              | warning unknown-key addons
            kube_proxy: {mode: ipvs, mode: iptables}                | warning repeated-key
            """)
    void sections(String section, String expected) {
        assertThat(Checks.brief(MASTER + section)).isEqualTo(expected == null ? "" : expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            netwrok: {}                             | netwrok: unknown key "netwrok"; did you mean "network"?
            audit: {server: s}                      | did you mean "webhook.server"?
            - {address: 192.0.2.1, role: worker}    | hosts[0] and hosts[1] are both 192.0.2.1 with SSH port 22
            - {address: 10.40.0.5, role: worker}    | 10.40.0.5 is inside the pod range 10.32.0.0/12 (the default)
            - {address: a}                          | hosts[1].role: required; add one of master, worker
            - {address: a, role: worker, ssh_port: x} | "x" is not valid here; use a port from 1 to 65535
            name: <%= ENV['NAME'] %>                | ERB is never run
            """)
    void messages(String line, String message) {
        assertThat(Checks.diagnostics(MASTER + line))
                .singleElement()
                .satisfies(found -> assertThat(found.finding().describe()).contains(message));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hosts: [{address: a, role: worker}]", "hosts: []", "network: {dns_replicas: 3}"})
    void aMasterIsNeededUnlessHostsComeFromElsewhere(String file) {
        assertThat(Checks.brief(file)).isEqualTo("error no-master hosts");
        assertThat(Checks.diagnostics(Source.of("f", file), true)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "- {name: play, hosts: all}",
                "{name: build, on: push, jobs: {}}",
                "{name: chart, version: 1}",
                "{CN: etcd, hosts: [localhost]}",
                "{image: a, replicas: 1, hosts: [a.example.com], network: {}, tls: true}",
                "{nodes: [{address: a, role: [etcd]}], services: {}, network: {plugin: canal}}"
            })
    void otherYamlIsNotTakenForPharos(String file) {
        assertThat(Checks.brief(file)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"example.yml, false", "vagrant.yml, false", "terraform-no-hosts.yml, true"})
    void usersFilesHaveNoError(String name, boolean noHosts) {
        List<Diagnostic> found = Checks.diagnostics(Source.of(Prerequisites.outsideData("pharos/" + name)), noHosts);

        assertThat(found).extracting(Diagnostic::finding).noneMatch(Finding::isError);
    }

    @Test
    void aFileWithTooManyValuesIsRefusedWhole() {
        assertThat(Checks.brief(MASTER + "- {}\n".repeat(30_000))).isEqualTo("error input-limit");
    }

    @Test
    void everyKeyOfTheReferenceIsKnown() throws IOException {
        String reference = Files.readString(Prerequisites.outsideData("pharos/reference.txt"));
        String complete = reference
                .substring(reference.indexOf("\nhosts:"), reference.indexOf("\nIn this section"))
                .replace("\n# ", "\n");

        assertThat(complete).contains("\npod_security_policy:");
        assertThat(Checks.brief(complete))
                .isEqualTo(
                        "warning runtime-cri-o hosts[0].container_runtime, warning master-taint-dropped hosts[2].taints");
    }

    private static void assertHost(String host, String expected) {
        assertThat(Checks.brief(MASTER + "- {" + host + "}").replace("hosts[1].", ""))
                .isEqualTo(expected == null ? "" : expected);
    }
}
