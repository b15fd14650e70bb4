package io.zonewarden.platform.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.ManifestException.Kind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceTest {
    private static final String MARK = "\uFEFF";

    static Stream<Arguments> readable() {
        return Stream.of(
                arguments("a: 1\n---\n# nothing\n---\nb: 2\n...\n", "[{'a':1},{'b':2}]"),
                arguments("a: 1\n" + MARK + "---\n" + MARK + "b: 2", "[{'a':1},{'b':2}]"),
                arguments("a:\t1\t# note\nb: x\ty\t\nc: |\n  p\tq\n", "[{'a':1,'b':'x\\ty','c':'p\\tq\\n'}]"),
                arguments(
                        "a: [yes, Off, ~, 0644, 0x1F, 1_000, 3.0, 1.5]", "[{'a':[true,false,null,420,31,1000,3,1.5]}]"),
                arguments("a: ['no', !!str 1, !!int '2', 1:30, 1.2.3]", "[{'a':['no','1',2,'1:30','1.2.3']}]"),
                arguments("a: &x {p: 1, q: 1}\nb: {q: 2, <<: *x}", "[{'a':{'p':1,'q':1},'b':{'p':1,'q':2}}]"),
                arguments("b: {<<: [{p: 1}, {p: 2, q: 2}]}", "[{'b':{'p':1,'q':2}}]"),
                arguments(
                        "a: |\t\n  \tx\nb: [!!str\t1,\t'2'\t]\nc:\t\n-\td",
                        "[{'a':'\\tx\\n','b':['1','2'],'c':['d']}]"),
                arguments("a: \uFFFD", "[{'a':'\uFFFD'}]"),
                arguments("{a: 1}", "[{'a':1}]"),
                arguments("{\n\t\"a\": \"x\\/y\"\n}{\"b\": 2.0}", "[{'a':'x/y'},{'b':2}]"),
                arguments("items: [{apiVersion: v1, kind: Pod}]\nkind: List", "[{'apiVersion':'v1','kind':'Pod'}]"),
                arguments("{apiVersion: v1, kind: PodList, items: [{}]}", "[{'apiVersion':'v1','kind':'Pod'}]"),
                arguments("[{\"a\": 1}, {\"b\": 2}]", "[{'a':1},{'b':2}]"),
                arguments("", "[]"));
    }

    @ParameterizedTest
    @MethodSource("readable")
    void reads(String text, String expected) {
        JsonNode documents = Json.array().addAll(Source.of("f", text).objects());
        assertThat(documents).isEqualTo(Json.parse(expected.replace('\'', '"')));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void encodingAndLineEndsChangeNeitherValuesNorPositions(String charset) {
        for (String text : List.of("a:\n  b:\n  -   \"é😀\"\n", "{\"a\":\n {\"b\": [\n      \"é😀\"]}}\n")) {
            for (String saved :
                    List.of(text, MARK + text, MARK + text.replace("\n", "\r\n"), text.replace('\n', '\r'))) {
                Document document =
                        first(Source.of("f", new ByteArrayInputStream(saved.getBytes(Charset.forName(charset)))));
                FieldPath path = FieldPath.of("a", "b").item(0);

                assertThat(path.in(document.root()).textValue()).isEqualTo("é😀");
                assertThat(document.positionOf(path)).isEqualTo(new Position(3, 7));
                assertThat(document.positionOf(FieldPath.of("a", "b", "absent")))
                        .isEqualTo(new Position(2, 3));
            }
        }
    }

    @Test
    void theLastOfRepeatedKeysCounts() {
        Document document = first(Source.of("f", "a: 1\nb: 2\na: 3\n"));

        assertThat(document.root().path("a").intValue()).isEqualTo(3);
        assertThat(document.repeatedKeys())
                .containsExactly(new Document.RepeatedKey("a", new Position(1, 1), new Position(3, 1)));
    }

    static Stream<Arguments> refused() {
        StringBuilder bomb = new StringBuilder("a0: &a0 [x, x]\n");
        for (int i = 1; i < 40; i++) {
            bomb.append("a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
        }
        return Stream.of(
                arguments("f", "a:\n\tb: 1", Kind.SYNTAX, "f:2:1: not valid YAML: the line is indented with a tab"),
                arguments("f", "a: &x [*x]", Kind.SYNTAX, "f:1:8: the alias *x has no finished anchor"),
                arguments("f", "a: &x 1\n---\nb: *x", Kind.SYNTAX, "f:3:4: the alias *x"),
                arguments("f", "a:\n\u00a0 b: 1", Kind.SYNTAX, "f:2:1: there is a no-break space"),
                arguments("f", "a:\u00a01\nb: 2", Kind.SYNTAX, "there is a no-break space"),
                arguments("f", "```yaml\na: 1\n```", Kind.SYNTAX, "Markdown fence"),
                arguments("f", "// note\n{\n\"a\": 1}", Kind.SYNTAX, "a // comment"),
                arguments("f", "a: 1\n<<<<<<< HEAD\nb: 1", Kind.SYNTAX, "merge conflict"),
                arguments("f", "<<: 1", Kind.SYNTAX, "merges mappings only"),
                arguments("f", "a: \"\\UFFFFFFFF\"", Kind.SYNTAX, "not valid YAML"),
                arguments("f", "a: b\u001b", Kind.SYNTAX, "f:1:5: YAML does not allow the control character U+001B"),
                arguments("f.json", "{\"a\": 1,\n}", Kind.SYNTAX, "f.json:2:1: not valid JSON"),
                arguments("f", "a: [${PODS}]", Kind.TEMPLATE, "unrendered ${VAR}"),
                arguments("f", "a: {{ .Values.a }}", Kind.TEMPLATE, "helm template"),
                arguments("f", "a:\n  <% x.each do %>\n  - b: 1", Kind.TEMPLATE, "ERB is never run"),
                arguments("f.yml.erb", "a: 1", Kind.TEMPLATE, "erb cluster.yml.erb | zonewarden check -"),
                arguments("f", bomb.toString(), Kind.LIMIT, "aliases expand"),
                arguments("f", "[".repeat(100_000), Kind.LIMIT, "levels deep"),
                arguments("f", "a: " + "[".repeat(100_000), Kind.LIMIT, "levels deep"),
                arguments("f", "[" + "1,".repeat(200_000) + "1]", Kind.LIMIT, "more than 200000 values"),
                arguments("f", "a: " + "x".repeat(4_100_000), Kind.LIMIT, "longer than 4000000 characters"),
                arguments("f", "a: |\n" + " some words\n".repeat(400_000), Kind.LIMIT, "longer than 4000000"));
    }

    @ParameterizedTest(name = "{3}")
    @MethodSource("refused")
    void refuses(String name, String text, Kind kind, String message) {
        ManifestException failure = failureOf(Source.of(name, text));

        assertThat(failure).hasMessageContaining(message);
        assertThat(failure.kind()).isEqualTo(kind);
    }

    @Test
    void namesTheLineOfAByteInAnotherEncoding() {
        byte[] latin = "a: 1\nb: café\n".getBytes(StandardCharsets.ISO_8859_1);

        assertThat(failureOf(Source.of("f", new ByteArrayInputStream(latin))))
                .hasMessage("f:2:7: the encoding is neither UTF-8 nor UTF-16; save it as UTF-8");
    }

    @Test
    void stopsReadingAnEndlessStream() {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return ' ';
            }
        };

        assertThat(failureOf(Source.of("f", endless))).hasMessageContaining("larger than 64 MiB");
    }

    @Test
    void aListMayHoldMoreThanOneDocumentMay() {
        String item = "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"a\": [1, 2, 3, 4, 5, 6]}";
        AtomicInteger count = new AtomicInteger();

        Source.of("f", "{\"items\": [" + (item + ",").repeat(30_000) + item + "], \"kind\": \"List\"}")
                .read(document -> count.incrementAndGet());

        assertThat(count).hasValue(30_001);
    }

    @Test
    void findsManifestsInFoldersByName(@TempDir Path folder) throws IOException {
        for (String name : List.of("b.YAML", "a/c.json", "a/notes.txt", ".git/d.yml", "vendor/e.yml")) {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.writeString(folder.resolve(name), "{}");
        }
        Files.createSymbolicLink(folder.resolve("loop"), folder);

        assertThat(Sources.find(
                        List.of(folder.toString(), "-"),
                        InputStream.nullInputStream(),
                        path -> path.endsWith("vendor")))
                .extracting(Source::name)
                .containsExactly(folder + "/a/c.json", folder + "/b.YAML", "<stdin>");
        assertThat(failureOf(Source.of(folder.resolve("absent")))).hasMessageContaining("absent: no such file");
    }

    private static ManifestException failureOf(Source source) {
        return catchThrowableOfType(ManifestException.class, source::objects);
    }

    private static Document first(Source source) {
        List<Document> documents = new ArrayList<>();
        source.read(documents::add);
        return documents.get(0);
    }
}
