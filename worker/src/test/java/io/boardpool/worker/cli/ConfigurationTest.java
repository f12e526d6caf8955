package io.boardpool.worker.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Limit;
import io.boardpool.coordinator.budget.LimitRule;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.config.BuiltInProfiles;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.profile.Section;
import io.boardpool.worker.run.BoardSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a board's settings come from. No worker is started on these URLs. */
class ConfigurationTest {
    private static final String URL = "https://board.example";
    private static final String GITEA = "--profile=gitea --var=owner=acme --var=repo=api";

    @TempDir
    Path folder;

    private final Terminal terminal = new Terminal();

    @Test
    void theConfigurationWinsOverFlagsAndTheyOverTheProfilesDefaults() throws IOException {
        write("own.yaml", "profile: 1;defaults: {read_gap: 1s, probe_interval: 1s, max_attempts: 1, history: 1d}");
        Path config = config("profile: own.yaml;read_gap: 3s;get_limit: 5");
        terminal.environment.put("BOARDPOOL_MAX_ATTEMPTS", "2");

        BoardSettings board = settings("--config=" + config + " --read-gap=2s --probe-interval=2s --profile=gitea");

        assertThat(board.poll().readGap()).hasSeconds(3);
        assertThat(board.poll().probeInterval()).hasSeconds(2);
        assertThat(board.poll().backoff().maxAttempts()).isEqualTo(2);
        assertThat(board.declared().history()).hasDays(1);
        assertThat(board.maxWait()).hasSeconds(15);
    }

    @Test
    void everyKeyOfABoardSetsItsFlag() throws IOException {
        write("secrets.json", "{\"bot\": \"s3cret\"}");
        BoardSettings board = settings("--config="
                + config("secrets_file: secrets.json;account: bot;contact: me;lease: 9s;changes_retention: 1d;"
                        + "cold_start: wait;get_limit: 3;post_limit: 2;window: 5s;probe: off;read_interval: 1m-2m;"
                        + "backoff_base: 2s;backoff_cap: 3s;request_timeout: 4s;max_wait: 6s;max_waiting: 7;"
                        + "max_waiting_per_agent: 5;max_body: 1KiB"));

        assertThat(board.mountedSecrets()).extracting(Secret::value).containsExactly("s3cret");
        assertThat(board.rateLimits())
                .isEqualTo(new RateLimitConfig(3, 2, Duration.ofSeconds(5), Duration.ofSeconds(4), List.of(), "bot"));
        assertThat(board.identity().lease()).hasSeconds(9);
        assertThat(board.gateway().userAgent()).endsWith("(+me)");
        assertThat(board.gateway().maxBodyBytes()).isEqualTo(1024);
        assertThat(board.poll().readMax()).hasMinutes(2);
        assertThat(board.poll().probe().word()).isEqualTo("off");
        assertThat(board.changesRetention()).hasDays(1);
    }

    @Test
    void theLimitFlagsHaveDefaultsOnlyOnRendezvous() throws IOException {
        String copy = BuiltInProfiles.text("rendezvous").replaceFirst("(?m)^defaults:.*", "");
        Path withoutDefaults = Files.writeString(folder.resolve("copy.yaml"), copy);

        assertThat(settings("--profile=" + withoutDefaults).rateLimits())
                .isEqualTo(settings("").rateLimits());
        assertThat(settings("").rateLimits())
                .isEqualTo(new RateLimitConfig(20, 8, Duration.ofMinutes(1), Duration.ofSeconds(10)));
        assertThat(settings(GITEA).rateLimits())
                .extracting(RateLimitConfig::gets, RateLimitConfig::posts)
                .containsExactly(0, 0);
        assertThat(settings(GITEA + " --get-limit=20").rateLimits())
                .extracting(RateLimitConfig::gets, RateLimitConfig::posts, RateLimitConfig::window)
                .containsExactly(20, 0, Duration.ofMinutes(1));
    }

    @Test
    void theOperatorsLimitsHoldBesideTheProfiles() throws IOException {
        Path config = config("profile: gitea;vars: {owner: a, repo: b};limits: [{for: write, max: 30, per: 1h}]");

        assertThat(settings("--config=" + config + " --limit=read,reply=5/10s/account")
                        .rateLimits()
                        .rules())
                .containsAll(BuiltInProfiles.read("gitea").spec().limits())
                .contains(
                        new LimitRule(List.of("write"), new Limit(30, Duration.ofHours(1)), false),
                        new LimitRule(List.of("read", "reply"), new Limit(5, Duration.ofSeconds(10)), true));
    }

    @Test
    void oneVariableHoldsSeveralVarsOrLimits() {
        terminal.environment.put("BOARDPOOL_VAR", "owner=acme repo=the api");
        terminal.environment.put("BOARDPOOL_LIMIT", "read=1/s write=2/1m");

        BoardSettings board = settings("--profile=gitea");

        assertThat(board.declared().sections())
                .containsExactly(new Section("", Map.of("owner", "acme", "repo", "the api")));
        assertThat(board.rateLimits().rules()).hasSize(4);
    }

    @Test
    void aFileAsWindowsSavesItReadsAsACleanOneAndNumbersKeepTheirSpelling() throws IOException {
        Path config =
                config("profile: gitea;sections:;  2024: &old {owner: 007, repo: 1.10};  web: {<<: *old, repo: no}");
        String windows = Files.readString(config).replace("\n", "\r\n");
        Path marked = Files.writeString(folder.resolve("marked.yaml"), "\uFEFF" + windows);
        Path wide = Files.writeString(folder.resolve("wide.yaml"), windows, UTF_16);

        assertThat(List.of(config, marked, wide))
                .allSatisfy(file -> assertThat(
                                settings("--config=" + file).declared().sections())
                        .containsExactly(
                                new Section("2024", Map.of("owner", "007", "repo", "1.10")),
                                new Section("web", Map.of("owner", "007", "repo", "no"))));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "read_gap: 5|4|read_gap is '5', which has no unit",
                "read-gap: 5s|4|Did you mean read_gap?",
                "listen: here|4|'listen' is not a key of forge",
                "get_limit: 0|4|get_limit is 0. Use at least 1.",
                "account:|4|account has no value",
                "secrets_file: none.json|4|none.json, which is not there",
                "profile: gitae|4|Did you mean gitea?",
                "profile: none.yaml|4|there is no file",
                "profile: gitea|2|needs a value for owner and repo",
                "profile: gitea;vars: {owner: a}|5|needs a value for repo",
                "profile: gitea;vars:;  owner: a;  rpeo: b|7|Did you mean repo?",
                "profile: gitea;vars: {owner: a, repo: ..}|5|'repo' goes into a route",
                "profile: gitea;vars: {owner: a, repo: b};probe: events|6|has no such probe",
                "profile: gitea;sections:;  a:b: {owner: a, repo: b}|6|The name of the section is 'a:b'",
                "profile: gitea;vars: {};sections: {a: {}}|6|vars or sections",
                "sections: {a: {}}|4|has no sections",
                "profile: plain|2|The board has no limit",
                "limits:;  - {for: [comment], max: 1, per: 1s}|5|not read, write or a write of the profile"
            })
    void aMistakeInABoardIsRefusedWithItsFileAndLine(String keys, int line, String advice) throws IOException {
        Path config = config(keys);

        terminal.assertRefused("profile --check " + config, advice);
        assertThat(terminal.err()).startsWith("boardpool: " + config + ", line " + line + ": ");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "boards:;  a: {url: http://127.0.0.1:1};  b: {url: http://127.0.0.1:1/}|3|b has the same url as a",
                "boards:;  a: {};agents:;  helper: {reveiw: true}|4|is not a key of helper",
                "boards:;  a: {}|2|a has no url",
                "boards:;  a:;    url: https://me:pw@board.example|3|url is a URL with a user",
                "boards:;  a:;    url: https://board.example/board.json|3|Leave /board.json off",
                "boards:;  url: https://board.example|2|needs a name",
                "url: https://board.example|1|under boards and its name",
                "boards:;  my board: {}|2|The name of the board is 'my board'",
                "profile: 1;defaults:;  read_gap: soon|3|read_gap is 'soon'",
                "profile: 1;defaults:;  max_attempts: 0|3|max_attempts is 0"
            })
    void aMistakeInAFileIsRefusedWithItsLine(String lines, int line, String advice) throws IOException {
        Path file = write("file.yaml", lines);

        terminal.assertRefused("profile --check " + file, advice);
        assertThat(terminal.err()).startsWith("boardpool: " + file + ", line " + line + ": ");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "--profile=plain|--limit read,write=60/1m",
                "--profile=gitea --var=owner=a|--var repo=VALUE",
                "--var=owner=a|has no var 'owner'",
                "--profile=gitea --var=owner|Use NAME=VALUE",
                "--limit=100/1m|Use KINDS=MAX/PER",
                "--limit=read=0/1m|above 0",
                "--limit=reads=1/1m|Did you mean read?",
                "--limit=read=1/7d|from 1s to 1d",
                "--profile=discourse --account=Zoë|goes into a header",
                "--profile=discourse --probe=health|Use auto or off"
            })
    void aBadFlagSaysWhatToChange(String flags, String advice) {
        assertThatThrownBy(() -> settings(flags))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(advice);
    }

    @Test
    void allThatThePoolItselfSendsNeedsALimit() throws IOException {
        String own = "--profile="
                + write(
                        "own.yaml",
                        "profile: 1;collections: {threads: {get: /t, id: /id}};writes: {a: {post: /a}, b: {put: /b}}");

        assertThatThrownBy(() -> settings(own + " --limit=write=1/1s")).hasMessageContaining("the board's reads");
        assertThatThrownBy(() -> settings(own + " --limit=read,a=1/1s")).hasMessageContaining("the write b");
        assertThat(settings(own + " --limit=read,a,b=1/1s").rateLimits().rules())
                .hasSize(1);
        assertThat(settings("--profile=plain --limit=read=1/1s").rateLimits().rules())
                .hasSize(1);
    }

    @Test
    void aVarIsNeededUnlessItIsOnlyOptionalAndSoIsAnAccountInARoute() throws IOException {
        String own = "--limit=read=1/1s --profile="
                + write(
                        "own.yaml",
                        "profile: 1;vars: [tag];collections: {threads: {get: '/{account}?t={tag?}', id: /id}}");

        assertThatThrownBy(() -> settings(own)).hasMessageContaining("--account");
        assertThat(settings(own + " --account=bot").declared().sections()).containsExactly(new Section("", Map.of()));
    }

    @Test
    void secretsWithoutAnAccountGetAWarningWhereReadsAreSigned() throws IOException {
        String secrets = " --secrets-file=" + write("secrets.json", "{\"bot\": \"s3cret\"}");

        assertThat(settings(GITEA + secrets).warning()).get().asString().contains("--account");
        assertThat(settings(GITEA + secrets + " --account=bot").warning()).isEmpty();
        assertThat(settings(GITEA + " --account=elsewhere").warning()).isEmpty();
        assertThat(settings(secrets.strip()).warning()).isEmpty();
    }

    @Test
    void aCommandTakesTheBoardsNameFromTheConfiguration() throws IOException {
        try (TestPool pool = TestPool.of(Generation.V0_3)) {
            pool.stepped().load();
            terminal.environment.put("BOARDPOOL_REDIS", pool.server.uri());
            Path config = write("pool.yaml", "boards: {" + pool.name + ": {url: '" + pool.board.url() + "'}}");

            assertThat(terminal.output("status --config " + config)).contains("seq 1");
            assertThat(terminal.execute("secrets export - --name " + pool.name + " --config " + config))
                    .isZero();
            terminal.assertRefused("status --name main --config " + config, "has no such board");
            terminal.assertRefused("secrets export - --name other --config " + config, "has no such board");
        }
    }

    @Test
    void theProfileCommandListsPrintsAndChecks() throws IOException {
        assertThat(terminal.output("profile")).hasLineCount(6).containsPattern("gitea +Vars: owner, repo");
        Path copy = Files.writeString(folder.resolve("copy.yaml"), terminal.output("profile gitea"));

        assertThat(copy).content().startsWith("# ");
        assertThat(terminal.output("profile --check " + copy)).contains("no mistake", "Writes: thread, reply");
        assertThat(terminal.output("profile --check " + config("profile: copy.yaml;vars: {owner: a, repo: b}")))
                .contains("no mistake");
        assertThat(Json.read(terminal.output("profile --schema config"))
                        .at("/required/0")
                        .asString())
                .isEqualTo("boards");
        terminal.assertRefused("profile githb", "Did you mean github?");
    }

    private BoardSettings settings(String flags) {
        List<String> all = Stream.of(("--board=" + URL + " " + flags).strip().split(" ", -1))
                .toList();
        return RunFlags.parse(terminal.environment, all).board();
    }

    /** A board with a URL, whose other keys start on line 4. */
    private Path config(String keys) throws IOException {
        return write("pool.yaml", "boards:;  forge:;    url: " + URL + (";" + keys).replace(";", ";    "));
    }

    /** A semicolon is a line end. */
    private Path write(String name, String lines) throws IOException {
        return Files.writeString(folder.resolve(name), lines.replace(';', '\n'));
    }
}
