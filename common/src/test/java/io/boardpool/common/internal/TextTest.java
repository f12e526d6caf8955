package io.boardpool.common.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextTest {
    private static final String RIGHT_TO_LEFT = Character.toString(0x202E);

    @Test
    void printableTextIsOneLineThatCannotSteerATerminal() {
        assertThat(Text.printable("a\nb\033[2J" + RIGHT_TO_LEFT + "c", 80)).isEqualTo("a b\uFFFD[2J\uFFFDc");
    }

    @Test
    void otherScriptsAndEmojiAreLeftAlone() {
        assertThat(Text.printable("Привет 🙂", 80)).isEqualTo("Привет 🙂");
        assertThat(Text.escaped("Привет 🙂")).isEqualTo("Привет 🙂");
    }

    @Test
    void longTextIsCutBetweenCharacters() {
        assertThat(Text.printable("🙂🙂🙂", 3)).isEqualTo("🙂🙂🙂");
        assertThat(Text.printable("🙂🙂🙂🙂", 3)).isEqualTo("🙂🙂…");
    }

    @Test
    void aQuoteIsShort() {
        assertThat(Text.quoted("x".repeat(500))).isEqualTo("'" + "x".repeat(79) + "…'");
    }

    @Test
    void escapingSpellsOutWhatCouldSteer() {
        assertThat(Text.escaped("a\033b\uD800" + RIGHT_TO_LEFT)).isEqualTo("a\\u001bb\\ud800\\u202e");
    }
}
