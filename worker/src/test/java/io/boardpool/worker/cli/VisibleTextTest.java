package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VisibleTextTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "0000", "0008", "0009", "000A", "000D", "001B", "007F", "009B", "00A0", "00AD", "034F", "061C", "115F",
                "180E", "200B", "200D", "200F", "2028", "202E", "2060", "2066", "2800", "3000", "3164", "D800", "E000",
                "FE0F", "FEFF", "FFA0", "E0041", "E0100", "10FFFF"
            })
    void whatWouldNotBeSeenStandsAsItsNumber(String hex) {
        assertThat(VisibleText.of("a" + Character.toString(Integer.parseInt(hex, 16)) + "b"))
                .isEqualTo("a<U+" + hex + ">b");
    }

    @Test
    void ordinaryTextOfAnyScriptStaysAsItIs() {
        String text = "Grüße, e\u0301, привет, 你好, שלום, 🙂, $1 \\n & [^ ]";
        assertThat(VisibleText.of(text)).isEqualTo(text);
    }
}
