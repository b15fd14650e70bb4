package io.zonewarden.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.resilience.survey.SurveyedCluster;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SurveyCommandTest {
    @TempDir
    private Path directory;

    @Test
    void namesTheSevenOfThirtyThatAreAtRiskOnOneScreen() throws IOException {
        Subprocess.Result result = survey(fleet());

        List<String> lines = result.out().lines().toList();
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.err()).isEmpty();
        assertThat(lines).hasSize(32).allMatch(line -> line.length() <= 120);
        assertThat(lines.subList(0, 9))
                .map(line -> line.replaceAll(" {2,}", " | "))
                .containsExactly(
                        "CLUSTER | SURVIVES | RECOVERS | WORST | WOULD LOSE | REMEDY",
                        "shop/checkout | no | no | eu-west-1a | quorum: 1 of 3 would be left | replace a member in eu-west-1a",
                        "shop/sandbox | no | no | eu-west-1b | the only control plane Machine (+1) | scale it to 3",
                        "data/search | no | no | eu-west-1c | 4 of 4 in search-md-0 (100%) | roll out with placement on",
                        "data/training | no | no | eu-west-1a | 2 of 2 in gpu (100%) | unpin it, or use a ZonalPool",
                        "shop/billing | no | no | eu-west-1a | no room to replace 2 workers | raise maxMachines of eu-west-1b",
                        "shop/edge | no | no | eu-west-1a | no room to replace 1 worker | uncordon eu-west-1b",
                        "data/legacy | unknown | no | - | 6 of 6 Machines in no known domain | roll out with placement on",
                        "data/lopsided | yes | no | eu-west-1a | 3 of 4 in md (75%)");
        assertThat(lines.subList(8, 31)).noneMatch(line -> line.matches("\\S+ +(no|unknown) .*"));
        assertThat(lines.get(31)).startsWith("7 of 30 Clusters at risk");
    }

    @Test
    void theManualShowsItsRealOutput() throws IOException {
        String shown = Files.readString(Path.of("docs/commands.md"))
                .split("\\$ zonewarden survey -A\n")[1]
                .split("```\n")[0];

        assertThat(survey(fleet()).out().replaceAll(" +", " ").lines())
                .containsSubsequence(
                        shown.replace("...\n", "").replaceAll(" +", " ").lines().toList());
    }

    @Test
    void oneClusterListsAllOfItsRisks() throws IOException {
        assertThat(survey(fleet(), "sandbox").out()).isEqualTo("""
                CLUSTER  SURVIVES  RECOVERS  WORST       WOULD LOSE                      REMEDY
                sandbox  no        no        eu-west-1b  the only control plane Machine  scale it to 3
                sandbox  no        no        eu-west-1b  1 of 1 in md (100%)             scale it to 2, in 2 domains
                1 of 1 Cluster at risk from the loss of one domain.
                """);
    }

    @Test
    void aSelectorNarrowsItAndNoRiskExitsZero() throws IOException {
        Subprocess.Result result = survey(fleet(), "-l", "tier in (web)", "-o", "json");

        JsonNode json = Json.parse(result.orThrow());
        assertThat(json.path("total").asInt()).isEqualTo(19);
        assertThat(json.path("clusters").findValuesAsText("survives")).containsOnly("yes");
        assertThat(survey(fleet(), "-l", "tier: web").err()).startsWith("zonewarden: -l: \"tier: web\" is not");
        assertThat(survey(fleet(), "-l", "tier=wbe").err()).startsWith("zonewarden: no Clusters with tier=wbe in");
    }

    @Test
    void jsonHasEveryRisk() throws IOException {
        JsonNode json = Json.parse(survey(fleet(), "-o", "json").out());

        assertThat(json.path("atRisk").asInt()).isEqualTo(7);
        assertThat(json.at("/clusters/1/risks").findValuesAsText("kind"))
                .containsExactly("single-control-plane", "pool-in-one-domain");
    }

    @Test
    void thePageMapsClustersByDomains() throws IOException {
        String page = survey(fleet(), "-o", "html").out();

        assertThat(page.lines().filter(line -> line.startsWith("<tr>"))).hasSize(30);
        assertThat(page.lines().filter(line -> line.contains("shop/checkout")))
                .singleElement()
                .asString()
                .contains("fatal\" title=\"eu-west-1a\">2+1<", "safe\" title=\"eu-west-1c\">0+1<");
        assertThat(page).doesNotContain("<script", "src=", "href=", "url(");
    }

    @Test
    void usersTextStaysText() throws IOException {
        List<SurveyedCluster> odd = List.of(new SurveyedCluster(new Key("n", "<b>"), "\"><i>%s&\u001b[2J", "abc")
                .controlPlane("aab")
                .pool("<u>", "aa"));

        assertThat(survey(odd, "-o", "html").out())
                .contains("&quot;&gt;&lt;i&gt;%s&amp;", "&lt;b&gt;", "&lt;u&gt;")
                .doesNotContain("<b>", "<i>", "<u>", "\u001b");
        assertThat(survey(odd).out()).contains("<i>%s&").doesNotContain("\u001b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ''                                                                  | it is empty
        {"apiVersion": "v1", "kind": "List", "items": []}                   | it is empty
        NAMESPACE   NAME   PHASE~shop        prod   Provisioned             | kubectl's table
        Name:         prod~Namespace:    shop~Labels:       <none>          | kubectl describe
        Warning: v1beta1 Cluster is deprecated~{"kind": "List",~"items": []} | a message of kubectl's
        {apiVersion: anywhere.eks.amazonaws.com/v1alpha1, kind: Cluster}    | those of anywhere.eks.amazonaws.com
        """)
    void havingReadNothingIsAnErrorThatNamesTheCause(String text, String cause) throws IOException {
        Subprocess.Result result = InProcess.run(
                "survey",
                "-f",
                Files.writeString(directory.resolve("dump"), text.replace('~', '\n'))
                        .toString());

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains(cause);
    }

    @Test
    void soIsAnArchive() throws IOException {
        Path archive = directory.resolve("dump.json.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(archive))) {
            out.write(Json.bytes(cluster("shop", "prod").last()));
        }

        assertThat(InProcess.run("survey", "-f", archive.toString()).err()).contains("it is an archive");
    }

    @Test
    void machinesWhoseClusterIsMissingAreNamed() throws IOException {
        SurveyedCluster orphans = cluster("shop", "lost").controlPlane("aab");
        orphans.all.remove(0);

        assertThat(survey(List.of(orphans, cluster("shop", "prod").controlPlane("abc")))
                        .err())
                .contains("3 Machines of Cluster shop/lost left out");
    }

    private static List<SurveyedCluster> fleet() {
        List<SurveyedCluster> fleet = new ArrayList<>(List.of(
                cluster("shop", "checkout").controlPlane("aab").pool("md", "abc"),
                cluster("shop", "sandbox").controlPlane("b").pool("md", "b"),
                cluster("data", "search").controlPlane("abc").pool("search-md-0", "cccc"),
                cluster("data", "training")
                        .controlPlane("abc")
                        .pool("md", "abc")
                        .pinned("gpu", "aa"),
                cluster("shop", "billing")
                        .controlPlane("abc")
                        .pool("md", "aabbcc")
                        .policy("{domains: [{name: eu-west-1b, maxMachines: 2}, {name: eu-west-1c, maxMachines: 2}]}"),
                cluster("shop", "edge")
                        .controlPlane("abc")
                        .pool("md", "abc")
                        .policy("{domains: [{name: eu-west-1b, cordoned: true}, {name: eu-west-1c, cordoned: true}]}"),
                cluster("data", "legacy").controlPlane("???").pool("md", "???"),
                cluster("data", "lopsided").controlPlane("aabbc").pool("md", "aaab"),
                cluster("data", "hosted").pool("md", "abc"),
                cluster("data", "managed"),
                cluster("data", "zonal").controlPlane("abc").zonalPool("db", "abc")));
        while (fleet.size() < 30) {
            fleet.add(cluster("web", "site-" + fleet.size())
                    .label("tier", "web")
                    .controlPlane("abc")
                    .pool("md", "aabbcc"));
        }
        return fleet;
    }

    private static SurveyedCluster cluster(String namespace, String name) {
        return new SurveyedCluster(new Key(namespace, name), "eu-west-1", "abc");
    }

    private Subprocess.Result survey(List<SurveyedCluster> clusters, String... arguments) throws IOException {
        ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
        clusters.forEach(cluster -> list.withArrayProperty("items").addAll(cluster.all));
        Path dump = Files.write(directory.resolve("dump.json"), Json.bytes(list));
        return InProcess.run(Stream.concat(Stream.of("survey", "-f", dump.toString()), Stream.of(arguments))
                .toArray(String[]::new));
    }
}
