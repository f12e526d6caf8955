package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.internal.Digests;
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
    private final TestOutbox box = new TestOutbox(server);

    @AfterEach
    void close() {
        box.close();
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
        String id = box.post("ann", "text", Map.of(Mark.KEY, "key", Mark.ONCE, "once"));
        String next = box.post("ann");
        SendAttempt attempt = box.claim();
        String name = box.pool.key(key)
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

        assertChangesNothing(() -> box.report(attempt, AttemptResult.Kind.SENT), name);

        server.commands().del(name);
        if (sound != null) {
            server.commands().restore(name, 0, sound);
        }
        assertThat(box.report(attempt, AttemptResult.Kind.SENT)).isTrue();
        assertThat(box.results(id)).containsExactly("sent");
        assertThat(box.claim().id()).isEqualTo(next);
    }

    @ParameterizedTest
    @EnumSource(names = {"XADD", "XTRIM", "ZREM", "LREM", "LINDEX", "PEXPIRE"})
    void aMissingRightLeavesAPostAsItWasUntilItIsGranted(CommandType command) {
        String id = box.post("ann");
        SendAttempt attempt = box.claim();
        server.commands().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(command));

        assertChangesNothing(() -> box.report(attempt, AttemptResult.Kind.SENT), command.name());

        server.commands().aclSetuser("default", AclSetuserArgs.Builder.allCommands());
        assertThat(box.report(attempt, AttemptResult.Kind.SENT)).isTrue();
        assertThat(box.results(id)).containsExactly("sent");
    }

    @Test
    void aBrokenInboxCostsNoPermitAndClaimsNoPostAndAWorkerStillJoins() {
        box.post("ann");
        server.commands().set(box.pool.key(Key.INBOX), "by mistake");

        assertChangesNothing(() -> box.dispatch.tryClaim(false), box.pool.key(Key.INBOX));
        assertThat(box.pool.worker("another").redis.epoch()).isEqualTo(box.node.redis.epoch());
    }

    @Test
    void aBrokenPostDoesNotKeepThePostBeforeItFromItsResult() {
        String first = box.post("ann");
        String broken = box.pool.key(Key.POST) + box.post("ann");
        String last = box.post("ann");
        server.commands().set(broken, "by mistake");

        box.attempt(AttemptResult.Kind.SENT);
        assertThat(box.results(first)).containsExactly("sent");
        assertChangesNothing(() -> box.dispatch.tryClaim(false), broken);

        server.commands().del(broken);
        assertThat(box.claim().id()).isEqualTo(last);
    }

    @Test
    void anIdleClaimChecksNoKey() {
        server.commands().configResetstat();

        assertThat(box.isIdle()).isTrue();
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
        contents.remove(box.pool.key(Key.FAULTS));
        contents.remove(box.pool.key(Key.STATUS));
        return contents;
    }
}
