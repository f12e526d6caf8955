package io.boardpool.worker.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.internal.Json;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class YamlParserTest {
    @ParameterizedTest
    @ValueSource(strings = {"123", "1.10", "007", "no", "True", "1e3", "0x1F", "2026-01-02", "12:30", "Привет 🙂"})
    void aScalarKeepsItsSpellingAsText(String spelling) {
        assertThat(parse("a: " + spelling).get("a", "").text()).isEqualTo(spelling);
    }

    @Test
    void inJsonOnlyWhatJsonWouldReadAsANumberOrABooleanIsOne() {
        assertThat(Json.write(
                        parse("a: [1, 1.10, 007, no, True, '2', !!str 3, ~]").json()))
                .isEqualTo("{\"a\":[1,1.10,\"007\",\"no\",true,\"2\",\"3\",null]}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a: {x: 1, y: 2}\nb: {x: 1, y: 3}",
                "---\na: &both {x: &one 1, y: 2}\nb: {x: *one, y: 3}\n...\n",
                "a: &both {x: 1, y: 2}\nb:\n  y: 3\n  <<: *both\n---\n",
                "a: &both {x: 1, y: 2}\nb:\n  <<: [{y: 3}, *both]",
                "%YAML 1.2\n---\n# A comment\twith a tab\na: {x: 1, y: 2}   \n\nb: {x: 1, y: 3,}",
                "{\n\t\"a\":{\"x\":1,\"y\":2},\n\t\"b\":\t{\"x\": 1, \"y\": 3}\n}"
            })
    void anchorsMergesAndJsonReadAsTheCleanFileDoes(String text) {
        assertThat(parse(text).json()).isEqualTo(Json.read("{\"a\":{\"x\":1,\"y\":2},\"b\":{\"x\":1,\"y\":3}}"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '$',
            value = {
                "a: 1;b: 2;a: 3|3|'a' is repeated from line 1",
                "a:;\tb: 2|2|a tab",
                "a: 1;b:\t{c: 2}|2|a tab",
                "a: 1;\t;b: 2;\t# A comment;c:;\td: 1|6|a tab",
                "a:;  - b;\t- c|3|a tab",
                "a:;\u00a0\u00a0b: 2|2|no-break space",
                "a: 1;b:\u00a02;c: 3|2|no-break space",
                "a: 1;b: {title}|2|Write \"{title}\"",
                "a: 1;b: {c: {text?}}|2|\"{t",
                "a: 1;b: {c: token {secret}}|2|needs quotes",
                "a: 1;b: {title} and more|2|needs quotes",
                "a: 1;b: {{title}}|2|in quotes",
                "a: 1;b: “{title}”|2|curly quotes",
                "a: \"open;b: 2;c: 3|1|not closed",
                "a: [1, 2;b: 2;c: 3|1|A bracket or a brace opens here",
                "a: 1;b;c: 3|2|needs a colon",
                "a:;    b: 1;  c: 2|3|indentation",
                "a: 1;b: >=|2|in quotes",
                "a: 1;b: @bot|2|in quotes",
                "a: 1;b: !important|2|in quotes",
                "a: \"C:\\path\"|1|backslash",
                "a: 1;b: x\033y|2|U+001B",
                "a: 1;b: *c|2|has no anchor",
                "a: &a;  b: *a|2|has no anchor",
                "a: 1;---;b: 2|3|second document",
                "```yaml;a: 1|1|fence",
                "# Nothing|1|empty"
            })
    void aMistakeOfSyntaxIsNamedWithItsLine(String lines, int line, String advice) {
        assertThatThrownBy(() -> parse(lines.replace(';', '\n')).json())
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith("my.yaml, line " + line + ": ")
                .hasMessageContaining(advice);
    }

    @Test
    void aFileThatWouldFillTheMemoryOrTheStackIsRefused() {
        String doubling = IntStream.range(1, 40)
                .mapToObj(n -> "a%d: &a%d [*a%d, *a%d]".formatted(n, n, n - 1, n - 1))
                .collect(Collectors.joining("\n", "a0: &a0 x\n", ""));
        String longText = "a: &a " + "x".repeat(100_000) + "\nb: [" + "*a,".repeat(100) + "]";
        String deepening = IntStream.range(1, 100)
                .mapToObj(n -> "a%d: &a%d [*a%d]".formatted(n, n, n - 1))
                .collect(Collectors.joining("\n", "a0: &a0 x\n", ""));

        assertThatThrownBy(() -> parse(doubling)).hasMessageContaining("aliases");
        assertThatThrownBy(() -> parse(longText)).hasMessageContaining("aliases");
        assertThatThrownBy(() -> parse(deepening)).hasMessageContaining("nested");
        assertThatThrownBy(() -> parse("[".repeat(100_000))).hasMessageContaining("nested");
        assertThatThrownBy(() -> parse("a: " + "x".repeat(2 << 20))).hasMessageContaining("1 MiB");
    }

    private static YamlValue parse(String text) {
        return YamlParser.parse("my.yaml", "the file", text);
    }
}
