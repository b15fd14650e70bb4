package io.zonewarden.platform.controller;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Proxy;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LateCrdsIT {
    @AutoClose
    private ControlPlane plane;

    private Proxy proxy;
    private Service service;
    private Machines machines;

    @Test
    void oneServiceFollowsKindsThatComeAfterItAndChangeVersion() throws IOException {
        plane = ControlPlane.shared();
        Installation installation = new Installation(plane);
        plane.kubectl("delete", "crd", "--all");
        proxy = plane.own(new Proxy(plane.certificate(), plane.url()));
        service = installation.serve(
                Map.of("KUBECONFIG", installation.kubeconfigVia(proxy.url()).toString()));

        clusterApiIsInstalledAfterUs();
        ourOwnCrdIsInstalledAfterUs();
        clusterApiMovesToV1beta2();
    }

    private void clusterApiIsInstalledAfterUs() {
        // Small CRDs, since the real ones need a conversion webhook to serve two versions.
        plane.apply(SmallCrds.clusterApi(ApiVersion.V1BETA1));
        plane.awaitCrds();
        machines = new Machines(plane.api(), new Capi(ApiVersion.V1BETA1));

        FaultsIT.assertPlacesAndSees(service, machines, "installed");
    }

    private void ourOwnCrdIsInstalledAfterUs() {
        plane.kubectl("apply", "-f", "k8s/crds");
        plane.awaitCrds();
        Key cluster = machines.cluster("steered", "a", "b", "c");
        plane.apply(List.of(yaml("""
                {apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {name: steered},
                 spec: {domains: [{name: a, cordoned: true}]}}""")));

        String manifest = machines.capi().machine(cluster, "m").toString();
        eventually(() -> assertThat(plane.kubectlWithInput(manifest, "create", "--dry-run=server", "-f-", "-oyaml")
                        .out())
                .contains("failureDomain: b"));
    }

    private void clusterApiMovesToV1beta2() {
        for (ObjectNode crd : SmallCrds.clusterApi(ApiVersion.V1BETA2)) {
            ObjectNode retired = crd.at("/spec/versions/0").deepCopy();
            crd.withArray("/spec/versions")
                    .add(retired.put("name", "v1beta1").put("served", false).put("storage", false));
            plane.api().mergePatch(Resource.CRDS.at(Key.of(crd)), crd);
        }
        machines = new Machines(plane.api(), Capi.LATEST);
        eventually(() -> assertThat(proxy.count("GET .*/v1beta2/machines\\?.*watch=true.*"))
                .isPositive());

        FaultsIT.assertPlacesAndSees(service, machines, "moved");
        assertThat(service.metric("zonewarden_machines", "cluster=installed")).isEqualTo(6);
    }
}
