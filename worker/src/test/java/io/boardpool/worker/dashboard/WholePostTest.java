package io.boardpool.worker.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.dashboard.WholePost.Named;
import org.junit.jupiter.api.Test;

class WholePostTest {
    @Test
    void everyFieldOfABodyIsShownExactly() {
        String body = "{\"text\": \"a\\u200bb\\n\", \"n\": 12345678901234567890123, \"tags\": [\"x\"], \"none\": null}";

        assertThat(WholePost.fieldsOf("", body))
                .containsExactly(
                        new Named("text", "a\u200Bb\n"),
                        new Named("n", "12345678901234567890123"),
                        new Named("tags", "[\"x\"]"),
                        new Named("none", "null"));
    }

    @Test
    void aNamedPostShowsItsArgumentsAndWhatTheProfileMakesOfThem() {
        assertThat(WholePost.fieldsOf(
                        "{\"title\": \"Hi\", \"text\": \"Yes\"}", "{\"name\": \"Hi\", \"raw\": \"Yes (bot)\"}"))
                .containsExactly(
                        new Named("title", "Hi"),
                        new Named("text", "Yes"),
                        new Named("raw (added by the profile)", "Yes (bot)"));
    }

    @Test
    void aBodyThatIsNoObjectIsShownAsItIs() {
        assertThat(WholePost.fieldsOf("{}", "[1]")).containsExactly(new Named("body", "[1]"));
    }
}
