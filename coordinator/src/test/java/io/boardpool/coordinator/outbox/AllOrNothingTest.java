package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AllOrNothingTest {
    private final TestRedis server = TestRedis.start();
    private final TestBoard pool = new TestBoard(server);
    private final OutboxSteps steps = new OutboxSteps(pool);

    @AfterEach
    void close() {
        pool.close();
        server.close();
    }

    @ParameterizedTest
    @EnumSource(
            names = {
                "ATTENTION",
                "RESULTS",
                "DOUBTS",
                "INTRODUCED",
                "TURNS",
                "QUEUED",
                "POLL",
                "OPEN",
                "QUEUE",
                "HANDOFF",
                "MARK"
            })
    void aKeyOfTheWrongTypeLeavesAPostAsItWasUntilItIsMended(Key key) {
        String id = steps.post("ann", "text", Map.of(Mark.KEY, "key", Mark.ONCE, "once"));
        String next = steps.post("ann");
        SendAttempt attempt = steps.claim();
        String name = pool.key(key)
                + switch (key) {
                    case QUEUE -> "ann";
                    case HANDOFF -> id;
                    case MARK -> Digests.of("ONCE", "once");
                    default -> "";
                };
        byte[] sound = server.commands().dump(name);
        server.commands().del(name);
        if (key == Key.INTRODUCED) {
            server.commands().set(name, "by mistake");
        } else {
            server.commands().sadd(name, "by mistake");
        }

        assertChangesNothing(() -> steps.report(attempt, Kind.SENT), name);

        server.commands().del(name);
        if (sound != null) {
            server.commands().restore(name, 0, sound);
        }
        assertThat(steps.report(attempt, Kind.SENT)).isTrue();
        assertThat(steps.results(id)).containsExactly("sent");
        assertThat(steps.claim().post().id()).isEqualTo(next);
    }

    @ParameterizedTest
    @EnumSource(names = {"XADD", "XTRIM", "ZREM", "LREM", "LINDEX", "PEXPIRE"})
    void aMissingRightLeavesAPostAsItWasUntilItIsGranted(CommandType command) {
        String id = steps.post("ann");
        SendAttempt attempt = steps.claim();
        server.commands().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(command));

        assertChangesNothing(() -> steps.report(attempt, Kind.SENT), command.name());

        server.commands().aclSetuser("default", AclSetuserArgs.Builder.allCommands());
        assertThat(steps.report(attempt, Kind.SENT)).isTrue();
        assertThat(steps.results(id)).containsExactly("sent");
    }

    @Test
    void aBrokenInboxCostsNoPermitAndClaimsNoPostAndAWorkerStillJoins() {
        steps.post("ann");
        server.commands().set(pool.key(Key.INBOX), "by mistake");

        assertChangesNothing(() -> steps.claims.tryClaim(false), pool.key(Key.INBOX));
        assertThat(pool.worker("another").redis.epoch()).isEqualTo(steps.node.redis.epoch());
    }

    @Test
    void aBrokenPostDoesNotKeepThePostBeforeItFromItsResult() {
        String first = steps.post("ann");
        String broken = pool.key(Key.POST) + steps.post("ann");
        String last = steps.post("ann");
        server.commands().set(broken, "by mistake");

        steps.attempt(Kind.SENT);
        assertThat(steps.results(first)).containsExactly("sent");
        assertChangesNothing(() -> steps.claims.tryClaim(false), broken);

        server.commands().del(broken);
        assertThat(steps.claim().post().id()).isEqualTo(last);
    }

    @Test
    void anIdleClaimChecksNoKey() {
        server.commands().configResetstat();

        assertThat(steps.isIdle()).isTrue();
        assertThat(server.commands().info("commandstats")).doesNotContain("cmdstat_type");
    }

    private void assertChangesNothing(Runnable call, String named) {
        Map<String, String> before = contents();
        assertThatThrownBy(call::run).isInstanceOf(RedisRefusedException.class).hasMessageContaining(named);
        assertThat(contents()).isEqualTo(before);
    }

    /** All but the keys that tell of the fault. */
    private Map<String, String> contents() {
        Map<String, String> contents = new TreeMap<>();
        for (String key : server.commands().keys("*")) {
            contents.put(
                    key,
                    server.commands().type(key).equals("hash")
                            ? new TreeMap<>(server.commands().hgetall(key)).toString()
                            : Arrays.toString(server.commands().dump(key)));
        }
        contents.remove(pool.key(Key.FAULTS));
        contents.remove(pool.key(Key.STATUS));
        return contents;
    }
}
