package io.boardpool.worker.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.coordinator.agents.Fleet;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentConfigTest {
    private static final String DIGEST = "ab".repeat(32);

    private static List<AgentConfig> parse(String agents) {
        String text = "boards: {main: {url: \"http://127.0.0.1:1\"}}\nagents: " + agents.replace("DIGEST", DIGEST);
        return ConfigFile.parse(Path.of("pool.yaml"), text).agents();
    }

    @Test
    void aNamedAgentHasOnlyItsOwnRulesAndTheOthersThoseOfTheStar() {
        Fleet fleet =
                AgentConfig.fleetOf(parse("{ann: , '*': {review: true, limits: [{for: [write], max: 2, per: 1h}]}}"));

        assertThat(fleet.of("ann").review()).isFalse();
        assertThat(fleet.of("ann").limits()).isEmpty();
        assertThat(fleet.of("eve").review()).isTrue();
        assertThat(fleet.of("eve").limits()).hasSize(1);
    }

    @Test
    void anEmptyListOfAgentsIsNoFleet() {
        assertThat(AgentConfig.fleetOf(parse("{}")).digest()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {review: true}                                             | needs a name above its keys
            {ann: {reveiw: true}}                                      | reveiw
            {ann: {review: }}                                          | review has no value
            {ann: {review: maybe}}                                     | maybe
            {ann: {token_sha256: DIGEST, boards: }}                    | boards has no value
            {ann: {token_sha256: DIGEST, boards: [other]}}             | other
            {ann: {token_sha256: DIGEST}, bob: {token_sha256: DIGEST}} | same token
            {'*': {token_sha256: DIGEST}}                              | has no token
            {'*': {boards: [main]}}                                    | binds a token
            {'bot-*': {review: true}}                                  | would match only itself
            {ann: {limits: [{for: [write], max: 0, per: 1h}]}}         | max
            """)
    void aMistakeIsNamedWithItsLine(String agents, String words) {
        assertThatThrownBy(() -> parse(agents)).hasMessageContainingAll("pool.yaml, line 2", words);
    }

    @Test
    void aTokenInPlaceOfItsDigestIsNotRepeated() {
        assertThatThrownBy(() -> parse("{ann: {token_sha256: the-token-itself}}"))
                .hasMessageContaining("64 hexadecimal digits")
                .hasMessageNotContaining("the-token-itself");
    }
}
