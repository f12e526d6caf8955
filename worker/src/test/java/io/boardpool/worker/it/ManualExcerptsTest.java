package io.boardpool.worker.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualExcerptsTest {
    /** An excerpt is a block of code that follows a link to an example and a colon. */
    private static final Pattern EXCERPT =
            Pattern.compile("(?ms)]\\((\\.\\./examples/[^)]+)\\):\n\n```\\w+\n(.*?)^```");

    @Test
    void theManualQuotesEveryExampleWordForWord() throws IOException {
        List<Path> quoted = new ArrayList<>();
        for (Path page : files("../docs", ".*\\.md")) {
            for (MatchResult excerpt :
                    EXCERPT.matcher(Files.readString(page)).results().toList()) {
                Path example = page.resolveSibling(excerpt.group(1)).normalize();
                assertThat(Files.readString(example))
                        .as("as %s quotes it", page)
                        .contains(excerpt.group(2));
                quoted.add(example);
            }
        }
        assertThat(quoted).isNotEmpty().hasSameElementsAs(files("../examples", ".*\\.(py|java|sh)"));
    }

    private static List<Path> files(String directory, String name) throws IOException {
        try (Stream<Path> all = Files.list(Path.of(directory))) {
            return all.filter(file -> file.getFileName().toString().matches(name))
                    .toList();
        }
    }
}
