package io.boardpool.coordinator.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.redis.RedisRefusedException.Kind;
import io.boardpool.coordinator.sharing.SharedRead;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FaultsTest {
    private static final Script FAULTY = Script.load("faulty/script");

    private final TestRedis server = TestRedis.start();
    private final TestBoard board = new TestBoard(server);
    private final Node ann = board.worker("ann");

    @AfterEach
    void close() {
        board.close();
        server.close();
    }

    @Test
    void aScriptNamesAKeyOfTheWrongTypeBeforeItWritesAndWorksOnceThatIsFixed() {
        var permit = ann.permit(Method.GET);
        String budget = board.key(Key.BUDGET_GET);
        Double held = board.commands().zscore(budget, permit.id());
        board.commands().sadd(board.key(Key.REQUESTS), "by mistake");

        assertRefused(
                () -> ann.finish(permit, 200),
                Kind.WRONG_TYPE,
                board.key(Key.REQUESTS) + " is a set and must be a stream");
        assertThat(board.commands().zscore(budget, permit.id())).isEqualTo(held);

        board.delete(Key.REQUESTS);
        ann.finish(permit, 200);
        assertThat(board.entries(Key.REQUESTS)).hasSize(1);
    }

    @Test
    @SuppressWarnings("unchecked") // Lettuce's varargs.
    void aPlainCommandNamesItsKeyToo() {
        board.commands().set(board.key(Key.QUEUE) + "an agent", "by mistake");
        board.commands().set(board.key(Key.CHANGES), "by mistake");

        assertRefused(
                () -> new Outbox(ann.redis).inDoubtUntil("an agent"),
                Kind.WRONG_TYPE,
                board.key(Key.QUEUE) + "an agent is a string and must be a list");
        try (RedisConnection connection = ann.redis.connections().open()) {
            assertRefused(
                    () -> ann.redis.call(
                            connection,
                            board.key(Key.CHANGES),
                            (commands, key) -> commands.xread(XReadArgs.StreamOffset.from(key, "0"))),
                    Kind.WRONG_TYPE,
                    board.key(Key.CHANGES));
        }
    }

    @Test
    void theStatusNamesEveryKeyOfTheWrongTypeAndStillWorks() {
        for (Key key : Key.values()) {
            String name = board.key(key);
            if (key.type() != Key.Type.ANY && key != Key.META && !name.endsWith(":")) {
                board.delete(key);
                if (key.type() == Key.Type.SET) {
                    board.commands().set(name, "by mistake");
                } else {
                    board.commands().sadd(name, "by mistake");
                }
                assertThat(warnings()).contains("the key " + name + " is a");
                board.delete(key);
            }
        }
        assertThat(warnings()).isEmpty();

        board.commands().set(board.key(Key.META), "by mistake");
        assertRefused(ann.inspector::status, Kind.WRONG_TYPE, board.key(Key.META));
    }

    @Test
    void aMissingRightIsNamedBeforeAScriptWrites() {
        var permit = ann.permit(Method.GET);
        Double held = board.commands().zscore(board.key(Key.BUDGET_GET), permit.id());
        deny(CommandType.XADD);

        assertRefused(() -> ann.finish(permit, 200), Kind.MISSING_RIGHT, "may not run XADD");
        assertThat(board.commands().zscore(board.key(Key.BUDGET_GET), permit.id()))
                .isEqualTo(held);
        assertThat(warnings()).contains("XADD");
        assertThat(board.hash(Key.STATUS).get("warning")).contains("XADD");

        board.commands().aclSetuser("default", AclSetuserArgs.Builder.allCommands());
        ann.finish(permit, 200);
    }

    @Test
    void aMissingRightIsNamedForAReadAPlainCommandAndAKey() {
        deny(CommandType.ZCOUNT);
        assertRefused(() -> ann.permit(Method.GET), Kind.MISSING_RIGHT, "ZCOUNT");
        deny(CommandType.ZREVRANGE);
        assertRefused(() -> new Outbox(ann.redis).givenUp(1), Kind.MISSING_RIGHT, "zrevrange");

        board.commands()
                .aclSetuser("default", AclSetuserArgs.Builder.resetKeys().keyPattern("other:*"));
        assertRefused(() -> ann.permit(Method.GET), Kind.MISSING_RIGHT, "boardpool:{" + ann.redis.name() + "}:");
        assertRefused(ann.feed::head, Kind.MISSING_RIGHT, board.key(Key.FEED));
    }

    @Test
    void aRightThatIsTakenAwayJustAfterTheChecksWastesAtMostOnePermit() {
        ann.permit(Method.GET);
        deny(CommandType.HSET);

        for (int tries = 0; tries < 5; tries++) {
            assertRefused(() -> ann.permit(Method.GET), Kind.MISSING_RIGHT, "may not run HSET");
        }
        assertThat(board.commands().zcard(board.key(Key.BUDGET_GET))).isBetween(1L, 2L);
    }

    @Test
    void aRightThatIsTakenAwayJustAfterTheChecksLeavesNoSharedReadWithoutAnExpiry() {
        new SharedRead(ann.redis, "/first").join();
        deny(CommandType.PEXPIRE);

        assertRefused(new SharedRead(ann.redis, "/second")::join, Kind.MISSING_RIGHT, "may not run PEXPIRE");

        board.commands().aclSetuser("default", AclSetuserArgs.Builder.allCommands());
        assertThat(new SharedRead(ann.redis, "/second").join()).isEqualTo(new SharedRead.Role.Owner());
    }

    @Test
    void aFullRedisIsNamed() {
        board.commands().configSet("maxmemory", "1");

        assertRefused(() -> new Outbox(ann.redis).submit(Post.thread("ann", "Title", "text")), Kind.FULL, "is full");
        assertThat(warnings()).contains("Redis is full");

        board.commands().configSet("maxmemory", "0");
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aBugInAScriptIsNamedWithItsFileAndLine() {
        assertRefused(() -> fail("nil"), Kind.SCRIPT_BUG, "at faulty/script.lua:5 (attempt to perform arithmetic");
        assertRefused(() -> fail("command"), Kind.SCRIPT_BUG, "at faulty/script.lua:6 (HSET: ");
        assertRefused(() -> fail("include"), Kind.SCRIPT_BUG, "at faulty/helper.lua:3 in faulty/script.lua (");
        assertThat(warnings()).contains("faulty/script.lua:5");
    }

    @Test
    void aProcessThatHasNotJoinedPutsNothingIntoTheStatus() {
        Node command = board.newcomer("command");

        assertThatThrownBy(() -> command.redis.run(FAULTY, new ScriptArgs()).expect("never"))
                .isInstanceOf(RedisRefusedException.class);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void theLocksOwnKeysAndRightsAreNamed() {
        String counter = "redisson_lock_token:" + board.key(Key.LOCK);
        board.commands().sadd(counter, "by mistake");
        assertRefused(this::takeLock, Kind.WRONG_TYPE, counter);

        board.commands().del(counter, board.key(Key.LOCK));
        deny(CommandType.HINCRBY);
        assertRefused(this::takeLock, Kind.MISSING_RIGHT, "HINCRBY");
    }

    @Test
    void anOutageIsStillAnOutage() {
        server.stop();

        assertThatThrownBy(() -> ann.permit(Method.GET))
                .isExactlyInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("is not usable");
    }

    @Test
    void namesAreFoundAmongManyKeysByTheirMetaAlone() {
        board.commands().mset(IntStream.range(0, 5000).boxed().collect(Collectors.toMap(n -> "other" + n, n -> "x")));
        board.commands().hset(Key.META.in("main"), Map.of("format", "1"));
        board.commands().rpush(Key.QUEUE.in("main") + "{odd}:meta", "1-0");
        board.commands().xadd(Key.INBOX.in("mian"), Map.of("path", "/thread"));

        assertThat(BoardNames.names(ann.redis)).isEqualTo(List.of("main", ann.redis.name()));
    }

    private void takeLock() {
        try {
            ann.election.electOnce(true);
        } catch (RedisUnavailableException e) {
            throw ann.redis.lockFailure(e);
        }
    }

    private void fail(String how) {
        ann.redis.run(FAULTY, new ScriptArgs().with("how", how)).expect("never");
    }

    private void deny(CommandType command) {
        board.commands().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(command));
    }

    private String warnings() {
        return String.join("; ", ann.inspector.status().orElseThrow().poll().warnings());
    }

    private static void assertRefused(ThrowingCallable call, Kind kind, String named) {
        assertThatThrownBy(call).isInstanceOfSatisfying(RedisRefusedException.class, refused -> {
            assertThat(refused.kind()).as(refused.detail()).isEqualTo(kind);
            assertThat(refused.detail()).contains(named).doesNotContain("127.0.0.1", "user_script");
            assertThat(refused).hasMessageNotContaining("not usable");
        });
    }
}
