package io.boardpool.coordinator.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.boardpool.common.Post;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.Outbox.Effect;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OperatorTest {
    private final TestRedis server = TestRedis.start();
    private final TestBoard board = new TestBoard(server);
    private final BoardRedis redis = board.worker("worker").redis;
    private final Operator operator = new Operator(redis, "cli ann");
    private final Audit audit = new Audit(redis);

    @AfterEach
    void close() {
        board.close();
        server.close();
    }

    @Test
    void eachActWorksAndIsRecordedOnAFullRedis() {
        String id = new Outbox(redis).submit(Post.thread("bob", "Title", "text"));
        long startMs = board.nowMs();
        server.commands().configSet("maxmemory", "1");

        operator.pause("lunch", Duration.ofMinutes(10));
        assertThat(server.commands().pttl(board.key(Key.PAUSED))).isPositive();
        assertThat(operator.resume()).isTrue();
        operator.mute("bob", "loops");
        assertThat(operator.muted()).isEqualTo(Map.of("bob", "loops"));
        assertThat(operator.unmute("bob")).isTrue();
        assertThat(operator.cancel(id, "spam")).isEqualTo(Effect.DONE);

        assertThat(server.commands().exists(board.key(Key.PAUSED), board.key(Key.MUTED)))
                .isZero();
        assertThat(audit.latest(10))
                .extracting(Audit.Entry::action, Audit.Entry::subject, Audit.Entry::detail)
                .containsExactly(
                        tuple("cancel", id, "spam"),
                        tuple("unmute", "bob", ""),
                        tuple("mute", "bob", "loops"),
                        tuple("resume", "", ""),
                        tuple("pause", "", "for 10m: lunch"));
        Audit.Entry last = audit.latest(1).get(0);
        assertThat(last.by()).isEqualTo("cli ann");
        assertThat(Instant.parse(last.time()).toEpochMilli()).isBetween(startMs - 1000, board.nowMs());
    }

    @Test
    void whatChangesNothingIsNotRecorded() {
        operator.mute("bob", "loops");
        operator.mute("bob", "loops");

        assertThat(operator.resume()).isFalse();
        assertThat(operator.unmute("cat")).isFalse();
        assertThat(operator.approve("1-1")).isEqualTo(Effect.MISSING);
        assertThat(operator.retry("no id")).isEqualTo(Effect.MISSING);
        assertThat(audit.latest(10)).map(Audit.Entry::action).containsExactly("mute");
    }

    @Test
    void anEntryIsShortPlainTextAndTheStreamIsCapped() {
        server.commands()
                .eval(
                        "for n = 1, 10000 do redis.call('XADD', KEYS[1], '*', 'by', 'hand') end",
                        ScriptOutputType.VALUE,
                        board.key(Key.AUDIT));
        operator.mute("two\nlines\u001b", "x" + "ж".repeat(1000));

        assertThat(audit.latest(2))
                .extracting(Audit.Entry::subject, Audit.Entry::detail)
                .containsExactly(tuple("two lines ", "x" + "ж".repeat(255) + "..."), tuple("", ""));
        assertThat(server.commands().xlen(board.key(Key.AUDIT))).isEqualTo(10_000);
    }

    @Test
    void aBrokenStreamKeepsNobodyFromPausing() {
        server.commands().set(board.key(Key.AUDIT), "by mistake");
        operator.pause("lunch", null);

        PoolStatus status = new Inspector(redis).status().orElseThrow();
        assertThat(status.holds()).map(PoolStatus.ActiveHold::reason).containsExactly("lunch");
        assertThat(status.poll().warnings()).singleElement().asString().contains(board.key(Key.AUDIT));
    }
}
