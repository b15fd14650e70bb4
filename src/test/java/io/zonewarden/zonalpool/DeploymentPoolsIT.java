package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pools of Deployments, with kube-controller-manager's Deployments, autoscaler and garbage collector. */
@Tag("slow")
class DeploymentPoolsIT extends PoolScenarios {
    private static final Resource DEPLOYMENTS = PoolBench.DEPLOYMENTS;
    private static final Resource PODS = PoolBench.PODS;
    private static final Resource POOLS = ZonalPool.RESOURCE;

    /** The other version runs in MachineDeploymentPoolsIT. */
    @Override
    Capi capi() {
        return new Capi(ApiVersion.V1BETA1);
    }

    @Override
    String resyncPeriod() {
        return "1s";
    }

    @Test
    void theGuestbookStartsWithThreeFollowsAnAutoscalerAndIsCollected() {
        bench.kubectl("apply -f k8s/examples/guestbook.yaml");
        bench.awaitSpread(DEPLOYMENTS, "frontend-a=1 frontend-b=1 frontend-c=1");
        bench.awaitReady("frontend");
        assertThat(bench.each(PODS, "/spec/nodeSelector/topology.kubernetes.io~1zone"))
                .containsExactly("a", "b", "c");
        assertThat(bench.kubectl("get zonalpools")).contains("a=1/1 b=1/1 c=1/1");
        JsonNode scale =
                bench.api().get(POOLS.at(bench.key("frontend"), "scale")).orElseThrow();
        assertThat(bench.kubectl("get pods -o name -l " + Json.text(scale.at("/status/selector"))))
                .hasLineCount(3);

        bench.kubectl("autoscale zonalpool frontend --min=5 --max=9");
        bench.awaitSpread(DEPLOYMENTS, "frontend-a=2 frontend-b=2 frontend-c=1");
        assertThat(bench.kubectl("apply -f k8s/examples/guestbook.yaml")).contains("io/frontend unchanged");
        eventually(() -> assertThat(metric("zonewarden_zonal_pool_replicas", "state=desired"))
                .isEqualTo(5));
        assertThat(metric("zonewarden_zonal_pools")).isEqualTo(1);

        bench.kubectl("delete zonalpool frontend");
        bench.awaitSpread(DEPLOYMENTS, "");
        eventually(() -> assertThat(bench.list(PODS)).isEmpty());
        eventually(() -> assertThat(bench.service().metrics()).doesNotContain("pool=\"frontend\""));
    }

    @ParameterizedTest
    @CsvSource({"foreground, ''", "orphan, p-a=1 p-b=1"})
    void aDeletionsPolicyDecidesOverTheChildren(String cascade, String left) {
        readyPool();

        bench.kubectl("delete zonalpool p --cascade=" + cascade);

        bench.awaitSpread(DEPLOYMENTS, left);
        assertThat(bench.list(DEPLOYMENTS))
                .allMatch(orphan -> orphan.at("/metadata/ownerReferences").isEmpty());
    }

    @Test
    void sparkWorkersScaleWithoutRestarting() {
        bench.kubectl("apply -f k8s/examples/spark.yaml");
        bench.awaitReady("spark-worker");
        List<String> pods = bench.uids(PODS);

        bench.kubectl("scale zonalpool spark-worker --replicas=4");
        bench.awaitSpread(DEPLOYMENTS, "spark-master=1 spark-worker-a=2 spark-worker-b=1 spark-worker-c=1");
        bench.awaitReady("spark-worker");

        assertThatThrownBy(() -> bench.kubectl("scale zonalpool spark-worker --replicas=2000000000"))
                .hasMessageContaining("less than or equal to 100000");
        assertThat(bench.uids(PODS)).hasSize(5).containsAll(pods);
        assertThat(bench.list(new Resource("apps", "v1", "replicasets"))).hasSize(4);
    }

    @Test
    void aNewTemplateRollsInPlaceAndEditsAreUndoneAndThenNothingIsWritten() {
        List<String> children = readyPool();

        bench.patchTemplate(
                "p", "{strategy: {type: Recreate}, template: {spec: {containers: [{name: app, image: 'app:2'}]}}}");
        bench.awaitReady("p");
        assertThat(bench.each(PODS, "/spec/containers/0/image")).containsExactly("app:2", "app:2");
        assertThat(bench.each(PODS, "/spec/containers/0/resources/requests/cpu"))
                .containsOnly("");

        bench.kubectl("set image deployment/p-a app=edited");
        bench.kubectl("label deployment/p-b zonewarden.io/pool-");
        eventually(() -> assertThat(bench.each(DEPLOYMENTS, "/spec/template/spec/containers/0/image"))
                .containsOnly("app:2"));
        eventually(() -> assertThat(bench.each(DEPLOYMENTS, "/metadata/labels/zonewarden.io~1pool"))
                .containsOnly("p"));
        assertThat(bench.uids(DEPLOYMENTS)).isEqualTo(children);

        bench.awaitFullReconciliations();
        bench.awaitReady("p");
        bench.awaitFullReconciliations();
        List<String> writes = writes();
        bench.awaitFullReconciliations();
        assertThat(writes()).isNotEmpty().isEqualTo(writes);
    }

    @Test
    void anImmutableChangeReplacesOneDomainAtATime() {
        List<String> before = readyPool();

        bench.patchTemplate("p", "{selector: {matchLabels: {v: x}}, template: {metadata: {labels: {v: x}}}}");

        bench.awaitState("p", "Waiting for p-a to be available before replacing p-b");
        bench.awaitFullReconciliations();
        assertThat(bench.uids(DEPLOYMENTS)).doesNotContain(before.get(0)).contains(before.get(1));
        bench.awaitReady("p");
        assertThat(bench.uids(DEPLOYMENTS)).hasSize(2).doesNotContainAnyElementsOf(before);
    }

    @Test
    void aTemplateThatCouldNotBeCreatedDeletesNothingAndStillScales() {
        List<String> before = readyPool();

        bench.patchTemplate("p", "{selector: {matchLabels: {matches: nothing}}}");
        bench.awaitState("p", "does not match template");
        bench.kubectl("scale zonalpool p --replicas=3");

        bench.awaitSpread(DEPLOYMENTS, "p-a=2 p-b=1");
        bench.awaitFullReconciliations();
        assertThat(bench.uids(DEPLOYMENTS)).isEqualTo(before);
        bench.kubectl("delete zonalpool p");
    }

    @Test
    void anotherObjectOfTheSameNameIsNeverAdoptedChangedOrDeleted() {
        ZonalPool pool = new ZonalPool(ZonalPools.ofDeployments("p", "domains: [a, b], replicas: 2"));
        ObjectNode foreign = ZonalPools.manifest(pool, "a", 0);
        foreign.withObject("/metadata").remove("ownerReferences");
        bench.create(foreign);

        ZonalPool created = new ZonalPool(bench.create(pool.object().deepCopy()));
        bench.awaitState("p", "NameTaken: The Deployment p-a is not this pool's");
        bench.awaitSpread(DEPLOYMENTS, "p-a=0 p-b=1");

        // As if it had appeared between the look and the write.
        DomainShare unseen = new DomainShare(
                ZonalPools.open("a"),
                ZonalPools.manifest(created, "a", 1),
                0,
                1,
                Optional.empty(),
                0,
                Optional.empty());
        assertThatThrownBy(() -> new Children(bench.api(), created, DEPLOYMENTS).apply(unseen))
                .hasMessageContaining("HTTP 409");

        bench.patch(POOLS, "p", "{spec: {domains: [b]}}");
        bench.awaitReady("p");
        bench.awaitSpread(DEPLOYMENTS, "p-a=0 p-b=2");
        assertThat(bench.get(DEPLOYMENTS, "p-a").path("metadata").has("ownerReferences"))
                .isFalse();
    }

    @Test
    void anAuthorNeedsTheRightToCreateTheChildrenAndASoundSpec() {
        bench.kubectl("create role pools --verb=create,get,patch --resource=zonalpools");
        bench.kubectl("create rolebinding pools --role=pools --user=author");
        ObjectNode pool = ZonalPools.ofDeployments("p", "domains: [a]");
        eventually(() -> assertThat(applyAsAuthor(pool)).contains("author may not create deployments.apps"));

        bench.kubectl("create role children --verb=create --resource=deployments");
        bench.kubectl("create rolebinding children --role=children --group=team");
        eventually(() -> assertThat(applyAsAuthor(pool)).isEmpty());

        assertThat(applyAsAuthor(ZonalPools.ofMachines("m", "clusterName: prod")))
                .contains("may not create machinedeployments.cluster.x-k8s.io");
        assertThat(applyAsAuthor(ZonalPools.ofMachines("p", "clusterName: prod")))
                .contains("create another ZonalPool");
        assertThat(applyAsAuthor(ZonalPools.ofDeployments("p".repeat(64), "domains: [a]")))
                .contains("at most 63 characters");
        assertThat(applyAsAuthor(ZonalPools.ofDeployments("q", "domains: [a], adopt: [anothers]")))
                .contains("author may not patch deployments.apps");
        pool.withObject("/spec/template/spec").put("replicas", 2);
        assertThat(applyAsAuthor(pool)).contains("set the total of all domains in spec.replicas");
    }

    @Test
    void whileDownItAdmitsNoPoolAndAfterwardsMakesUpForAllThatChanged() {
        List<String> before = readyPool();

        whileTheServiceIsDown(() -> {
            assertThat(plane.tryApply(ZonalPools.ofDeployments("q", "domains: [a]")
                                    .toString())
                            .err())
                    .contains("failed calling webhook");
            bench.kubectl("label zonalpool p still=editable");
            bench.kubectl("scale zonalpool p --replicas=4");
            bench.kubectl("delete deployment p-a");
        });

        bench.awaitSpread(DEPLOYMENTS, "p-a=2 p-b=2");
        assertThat(bench.uids(DEPLOYMENTS)).contains(before.get(1));
    }

    @Test
    void aPoolOfV1beta1MachinesLosesADomainAndOneOfAnUnservedVersionSaysSo() {
        Resource machines = capi().resource("machinedeployments");
        bench.create(capi().cluster(bench.key("prod"), "a", "b"));
        bench.create(ZonalPools.ofMachines("newer", "clusterName: prod"));
        bench.create(ZonalPools.ofMachines(capi(), "p", "clusterName: prod"));
        bench.awaitSpread(machines, "p-a=2 p-b=1");
        bench.awaitState("newer", "KindNotServed");

        // As Cluster API does after a provider's upgrade.
        bench.patch(
                machines,
                "p-b",
                "{spec: {template: {spec: {infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1, namespace: "
                        + bench.namespace() + "}}}}}");
        bench.patch(POOLS, "p", "{spec: {domains: [b]}}");
        bench.awaitSpread(machines, "p-a=2 p-b=3");
        assertThat(bench.each(machines, "/spec/template/spec/infrastructureRef/apiVersion"))
                .last()
                .isEqualTo("infrastructure.cluster.x-k8s.io/v1");
        assertThat(bench.each(machines, "/spec/template/spec/infrastructureRef/namespace"))
                .last()
                .isEqualTo(bench.namespace());
        bench.makeAvailable(machines, "p-b");

        bench.awaitSpread(machines, "p-b=3");
    }

    private List<String> readyPool() {
        bench.create(ZonalPools.ofDeployments("p", "domains: [a, b], replicas: 2"));
        bench.awaitReady("p");
        return bench.uids(DEPLOYMENTS);
    }

    private String applyAsAuthor(JsonNode pool) {
        String words = "apply --validate=false --as=author --as-group=team -f - -n " + bench.namespace();
        return plane.kubectlWithInput(pool.toString(), words.split(" ", -1)).err();
    }

    private double metric(String name, String... labels) {
        return bench.service()
                .metric(
                        name,
                        Stream.concat(Stream.of("namespace=" + bench.namespace()), Stream.of(labels))
                                .toArray(String[]::new));
    }

    /** As the API server counts them, which includes an apply that changes nothing. */
    private List<String> writes() {
        return plane.kubectl("get", "--raw", "/metrics")
                .lines()
                .filter(line -> line.matches(
                        "apiserver_request_total.*resource=\"(deployments|zonalpools)\".*verb=\"(APPLY|PATCH)\".*"))
                .toList();
    }
}
