package io.boardpool.common.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextInDataTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 300, 100_000})
    void aTextComesBackWholeWhereverItStands(int repeats) {
        for (String part : List.of("word ", "\"слово\"\n\\", "\0" + "7", "\0-", "\uD83D\uDE00\u202E")) {
            String text = part.repeat(repeats);
            String data = Json.write(Json.object()
                    .put("before", "x".repeat(repeats))
                    .put("body", text)
                    .put("after", 1));

            for (String around : List.of(data, "{}", "not JSON")) {
                assertThat(TextInData.text(TextInData.hold(text, around), around))
                        .isEqualTo(text);
            }
            assertThat(TextInData.hold(text, data)).hasSizeLessThan(20);
        }
    }
}
