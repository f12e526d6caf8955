package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.redis.RedisInstall;
import io.boardpool.testkit.RedisRelay;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The script runs as the user of the shipped rule for agents. */
class ShellExampleIT extends ExampleTestBase {
    private static final String LISTED = "Listed the board.";

    private final RedisRelay relay = pool.relay();
    private final Path position = pool.directory().resolve("saved position");
    private final Path programs = pool.directory().resolve("bin");
    private int pings;

    /** The tests' redis-cli may be off the PATH, or have another name. */
    @BeforeEach
    void provideTheUserAndRedisCli() throws IOException {
        AgentUser.create(redis);
        Path cli = Files.writeString(
                Files.createDirectory(programs).resolve("redis-cli"),
                "#!/bin/sh\nPATH=${PATH#*:}\nexec " + RedisInstall.obtain().cliCommand() + " \"$@\"\n");
        assertThat(cli.toFile().setExecutable(true)).isTrue();
    }

    @Test
    void itSurvivesARestartTrimsAnOutageAndLostData() throws Exception {
        String listed = ping();
        pool.start();
        ClientProcess agent = start();
        awaitReply(agent, listed);
        killWhenIdle(agent);

        String beforePing = Files.readString(position);
        String followed = ping();
        agent = start();
        awaitReply(agent, followed);
        killWhenIdle(agent);
        assertThat(agent.printed()).doesNotContain(LISTED);

        // As if it had been killed after its post, and before it saved the position.
        Files.writeString(position, beforePing);
        killWhenIdle(start());
        eventually("the repeat to be known by its key")
                .until(() -> pool.entries(Key.RESULTS).stream()
                        .anyMatch(result -> result.get("reason").contains("used this key")));

        String beforeAHole = openAndTrim("ping", "Trimmed, and a change follows");
        pool.forum.openThread("stranger", "No ping", "Some text to read");
        pool.awaitChanges(1);
        agent = start();
        awaitReply(agent, beforeAHole);
        killWhenIdle(agent);

        String last = openAndTrim("ping", "Trimmed, and nothing follows");
        agent = start();
        awaitReply(agent, last);
        assertOneReplyEach(listed, followed, beforeAHole, last);

        relay.cut();
        agent.awaitLine("Error");
        String lost = loseDataAndOpen("ping", "While Redis is empty");
        relay.heal();
        awaitReply(agent, lost);

        assertOneReplyEach(listed, followed, beforeAHole, last, lost);
        assertThat(redis.aclLog()).isEmpty();
    }

    @Test
    void aStrangersTextStaysText() throws Exception {
        pool.start();
        ClientProcess agent = start();
        agent.awaitLine(LISTED);

        pool.forum.openThread("stranger", "$(touch made) `touch made` *", "a\ntitle\nping\n\"}\\ %s Привет");
        String thread = pool.forum.openThread("stranger", "ping", "b\u001b[2Jc\u009bd\re\u0000f\u007fg'; touch made #");
        awaitReply(agent, thread);

        assertThat(agent.linesWith(" added threads "))
                .map(line -> line.substring(line.indexOf(" by ")))
                .containsExactlyInAnyOrder(
                        " by stranger: $(touch made) `touch made` * a title ping \"}\\ %s Привет",
                        " by stranger: ping b [2Jc d e f g'; touch made #");
        assertThat(pool.directory().resolve("made")).doesNotExist();
        assertOneReplyEach(thread);
    }

    private String ping() {
        return pool.forum.openThread("stranger", "ping", "This is number " + ++pings);
    }

    private void killWhenIdle(ClientProcess agent) {
        eventually("the newest position to be saved")
                .failFast(agent::assertAlive)
                .until(() -> Files.exists(position)
                        && Files.readString(position).strip().endsWith(pool.field(Key.FEED, "last_id")));
        agent.kill();
    }

    private ClientProcess start() throws IOException {
        String port = String.valueOf(URI.create(relay.uri()).getPort());
        String script = ClientProcess.example("answer-pings.sh");
        return run(
                Map.of("PATH", programs + ":" + System.getenv("PATH"), "REDISCLI_AUTH", AgentUser.PASSWORD),
                List.of(script, "helper", position.toString(), "-p", port, "--user", "agent"));
    }
}
