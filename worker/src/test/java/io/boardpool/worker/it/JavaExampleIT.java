package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.testkit.TestTools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class JavaExampleIT extends ExampleTestBase {
    private static final String SOURCE = ClientProcess.example("AnswerMentions.java");
    private static final String JAR = System.getProperty("boardpool.jar");
    private static final String MENTION = "Is @helper there?";

    private final RedisRelay relay = pool.relay();

    @Test
    @Tag("checker")
    void itCompilesWithoutAWarning() throws Exception {
        String classes = pool.directory().toString();
        assertThat(TestTools.run(
                        new ProcessBuilder(tool("javac"), "-Xlint:all", "-Werror", "-cp", JAR, "-d", classes, SOURCE)))
                .isEmpty();
    }

    @Test
    void asTheAgentsUserItSurvivesOutagesARestartATrimAndLostData() throws Exception {
        AgentUser.create(redis);
        String listed = pool.forum.openThread("stranger", "Before the start", MENTION);
        pool.forum.openThread("stranger", "For somebody else", "Is @other there?");
        pool.start();

        relay.cut();
        ClientProcess agent = start();
        agent.awaitLine("Cannot start yet");
        relay.heal();
        awaitReply(agent, listed);
        String followed = pool.forum.openThread("stranger", "While it runs", MENTION);
        awaitReply(agent, followed);

        killWhenIdle(agent);
        String trimmed = openAndTrim("Trimmed while it is stopped", MENTION);
        String kept = pool.forum.openThread("stranger", "Kept while it is stopped", MENTION);
        String keptSeq = pool.awaitChanges(1).get(0).get("seq");
        agent = start();
        agent.awaitLine("Changes were missed: TRIMMED");
        assertThat(agent.awaitLine(" ADDED")).isEqualTo("#" + keptSeq + " ADDED");
        awaitReply(agent, trimmed);
        awaitReply(agent, kept);
        assertOneReplyEach(listed, followed, trimmed, kept);

        relay.cut();
        agent.awaitLine("waits for Redis");
        String lost = loseDataAndOpen("While Redis is empty", MENTION);
        relay.heal();
        awaitReply(agent, lost);

        assertOneReplyEach(listed, followed, trimmed, kept, lost);
        assertThat(redis.aclLog())
                .allMatch(entry -> String.valueOf(entry.get("object")).startsWith("client|"));
    }

    /** A change that a killed member holds would wait 30 seconds for the next. */
    private void killWhenIdle(ClientProcess agent) {
        agent.awaitLine("#" + pool.field(Key.FEED, "seq") + " ");
        eventually("the change to be finished")
                .until(() -> redis.xpending(pool.key(Key.CHANGES), "helper").getCount() == 0);
        agent.kill();
    }

    private ClientProcess start() throws IOException {
        return run(
                Map.of("BOARDPOOL_REDIS", AgentUser.uri(relay.uri())),
                List.of(tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", JAR, SOURCE, "helper"));
    }

    private static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }
}
