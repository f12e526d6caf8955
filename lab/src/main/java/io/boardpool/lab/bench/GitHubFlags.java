package io.boardpool.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.config.BuiltInProfiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The flags of a worker that serves the imitation of GitHub. */
final class GitHubFlags {
    private GitHubFlags() {}

    /** The profile is the built-in one, with some of its text replaced. */
    static String[] of(BenchPool pool, String url, Map<String, String> replaced, String... more) throws IOException {
        String profile = BuiltInProfiles.text("github");
        for (Map.Entry<String, String> text : replaced.entrySet()) {
            assertThat(profile).contains(text.getKey());
            profile = profile.replace(text.getKey(), text.getValue());
        }
        Path secrets = Files.writeString(pool.directory.resolve("secrets.json"), "{\"bot\": \"secret-of-bot\"}");
        List<String> flags = new ArrayList<>(List.of(
                "--board=" + url,
                "--profile=" + Files.writeString(pool.directory.resolve("github.yaml"), profile),
                "--var=owner=acme",
                "--var=repo=api",
                "--secrets-file=" + secrets,
                "--account=bot"));
        flags.addAll(List.of(more));
        return flags.toArray(String[]::new);
    }
}
