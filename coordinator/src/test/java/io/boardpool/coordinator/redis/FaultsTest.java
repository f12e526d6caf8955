package io.boardpool.coordinator.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.redis.RedisRefusedException.Kind;
import io.boardpool.coordinator.status.Backlog;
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
    private final TestBoard pool = new TestBoard(server);
    private final Node ann = pool.worker("ann");

    @AfterEach
    void close() {
        pool.close();
        server.close();
    }

    @Test
    void aScriptNamesAKeyOfTheWrongTypeBeforeItWritesAndWorksOnceThatIsFixed() {
        var permit = ann.permit(Method.GET);
        String budget = pool.key(Key.BUDGET_GET);
        Double held = pool.commands().zscore(budget, permit.id());
        pool.commands().sadd(pool.key(Key.REQUESTS), "by mistake");

        assertRefused(
                () -> ann.finish(permit, 200),
                Kind.WRONG_TYPE,
                pool.key(Key.REQUESTS) + " is a set and must be a stream");
        assertThat(pool.commands().zscore(budget, permit.id())).isEqualTo(held);

        pool.delete(Key.REQUESTS);
        ann.finish(permit, 200);
        assertThat(pool.entries(Key.REQUESTS)).hasSize(1);
    }

    @Test
    @SuppressWarnings("unchecked") // Lettuce's varargs.
    void aPlainCommandNamesItsKeyToo() {
        pool.commands().set(pool.key(Key.QUEUE) + "an agent", "by mistake");
        pool.commands().set(pool.key(Key.CHANGES), "by mistake");

        assertRefused(
                () -> new Outbox(ann.redis).inDoubtUntil("an agent"),
                Kind.WRONG_TYPE,
                pool.key(Key.QUEUE) + "an agent is a string and must be a list");
        try (RedisConnection connection = ann.redis.connections().open()) {
            assertRefused(
                    () -> ann.redis.call(
                            connection,
                            commands -> commands.xread(XReadArgs.StreamOffset.from(pool.key(Key.CHANGES), "0"))),
                    Kind.WRONG_TYPE,
                    pool.key(Key.CHANGES));
        }
    }

    @Test
    void theStatusNamesEveryKeyOfTheWrongTypeAndStillWorks() {
        for (Key key : Key.values()) {
            String name = pool.key(key);
            if (key.type() != Key.Type.ANY && key != Key.META && !name.endsWith(":")) {
                pool.delete(key);
                if (key.type() == Key.Type.SET) {
                    pool.commands().set(name, "by mistake");
                } else {
                    pool.commands().sadd(name, "by mistake");
                }
                assertThat(warnings()).contains("the key " + name + " is a");
                pool.delete(key);
            }
        }
        assertThat(warnings()).isEmpty();

        pool.commands().set(pool.key(Key.META), "by mistake");
        assertRefused(ann.inspector::status, Kind.WRONG_TYPE, pool.key(Key.META));
    }

    @Test
    void aMissingRightIsNamedBeforeAScriptWrites() {
        var permit = ann.permit(Method.GET);
        Double held = pool.commands().zscore(pool.key(Key.BUDGET_GET), permit.id());
        deny(CommandType.XADD);

        assertRefused(() -> ann.finish(permit, 200), Kind.MISSING_RIGHT, "may not run XADD");
        assertThat(pool.commands().zscore(pool.key(Key.BUDGET_GET), permit.id()))
                .isEqualTo(held);
        assertThat(warnings()).contains("XADD");
        assertThat(pool.hash(Key.STATUS).get("warning")).contains("XADD");

        pool.commands().aclSetuser("default", AclSetuserArgs.Builder.allCommands());
        ann.finish(permit, 200);
    }

    @Test
    void aMissingRightIsNamedForAReadAPlainCommandAndAKey() {
        deny(CommandType.ZCOUNT);
        assertRefused(() -> ann.permit(Method.GET), Kind.MISSING_RIGHT, "ZCOUNT");
        deny(CommandType.ZREVRANGE);
        assertRefused(() -> new Backlog(ann.redis).givenUp(1), Kind.MISSING_RIGHT, "zrevrange");

        pool.commands().aclSetuser("default", AclSetuserArgs.Builder.resetKeys().keyPattern("other:*"));
        assertRefused(() -> ann.permit(Method.GET), Kind.MISSING_RIGHT, "boardpool:{" + ann.redis.name() + "}:");
        assertRefused(ann.feed::head, Kind.MISSING_RIGHT, pool.key(Key.FEED));
    }

    @Test
    void aFullRedisIsNamed() {
        pool.commands().configSet("maxmemory", "1");

        assertRefused(() -> new Outbox(ann.redis).submit(Post.thread("ann", "Title", "text")), Kind.FULL, "is full");
        assertThat(warnings()).contains("Redis is full");

        pool.commands().configSet("maxmemory", "0");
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
        Node command = pool.newcomer("command");

        assertThatThrownBy(() -> command.redis.run(FAULTY, new ScriptArgs()).expect("never"))
                .isInstanceOf(RedisRefusedException.class);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void theLocksOwnKeysAndRightsAreNamed() {
        String counter = "redisson_lock_token:" + pool.key(Key.LOCK);
        pool.commands().sadd(counter, "by mistake");
        assertRefused(this::takeLock, Kind.WRONG_TYPE, counter);

        pool.commands().del(counter, pool.key(Key.LOCK));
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
        pool.commands().mset(IntStream.range(0, 5000).boxed().collect(Collectors.toMap(n -> "other" + n, n -> "x")));
        pool.commands().hset(Key.META.in("main"), Map.of("format", "1"));
        pool.commands().rpush(Key.QUEUE.in("main") + "{odd}:meta", "1-0");
        pool.commands().xadd(Key.INBOX.in("mian"), Map.of("path", "/thread"));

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
        pool.commands().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(command));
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
