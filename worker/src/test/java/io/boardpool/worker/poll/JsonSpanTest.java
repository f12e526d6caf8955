package io.boardpool.worker.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JsonPointer;

class JsonSpanTest {
    private static final String LONG = "{\"text\":\"]}\\\"" + "x".repeat(70) + "\",\"in\":[[1],{}]}";

    @ParameterizedTest
    @ValueSource(strings = {"[L,L]", "[ 1, L, {}, \"L\" ]", "[[L],[],L]", "[a[b,L,c],L]", "[L L]", "[{],L]"})
    void aListInsideAnObjectHasTheElementsThatItHasByItself(String pattern) {
        String list = pattern.replace("\"L\"", "\"[\"").replace("L", LONG);
        JsonSpan inside =
                span("{\"list\":" + list + "}").at(JsonPointer.compile("/list")).orElseThrow();

        assertThat(excerpts(inside)).isEqualTo(excerpts(span(list)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"\"привет\"|привет", "\"a\\u0062\"|ab", "\"a\\\"\"|a\"", "\"a\"b\"|''", "\"\"|''", "12|12"})
    void aScalarIsReadWithOrWithoutEscapes(String json, String text) {
        assertThat(span(json).scalar()).isEqualTo(text);
    }

    private static Optional<List<String>> excerpts(JsonSpan list) {
        return list.elements().map(all -> all.stream().map(JsonSpan::excerpt).toList());
    }

    private static JsonSpan span(String json) {
        return JsonSpan.of(json.getBytes(UTF_8));
    }
}
