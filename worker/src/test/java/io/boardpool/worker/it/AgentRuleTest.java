package io.boardpool.worker.it;

import static io.boardpool.coordinator.redis.Key.*;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the shipped rule lets an agent do with each key. A new key fails here until it is in the table. */
class AgentRuleTest {
    @AutoClose
    private static final TestRedis SERVER = TestRedis.start();

    /** These show only that a key exists. A script's own commands are checked one by one. */
    private static final Set<String> ON_ANY_KEY = commands("EXISTS @, TYPE @, EVAL x 1 @, EVALSHA x 1 @");

    private static final Set<String> READS = commands("""
            GET @, PTTL @, HEXISTS @ f, HGET @ f, HGETALL @, HKEYS @, HLEN @, HMGET @ f, HSCAN @ 0, HVALS @, LINDEX @ 0,
            LLEN @, LPOS @ v, ZCARD @, ZCOUNT @ 0 1, ZRANGE @ 0 1, ZSCORE @ m, XINFO CONSUMERS @ g, XINFO GROUPS @,
            XINFO STREAM @, XLEN @, XPENDING @ g, XRANGE @ - +, XREAD STREAMS @ 0, XREVRANGE @ + -""");

    private static final Set<String> GROUP_WORK = commands("""
            XACK @ g 1-1, XAUTOCLAIM @ g c 0 0, XCLAIM @ g c 0 1-1, XGROUP CREATE @ g 0, XGROUP DELCONSUMER @ g c,
            XGROUP SETID @ g 0, XREADGROUP GROUP g c STREAMS @ >""");

    private static final Set<String> NEVER = commands("""
            UNLINK @, RENAME @ @, COPY @ @, DUMP @, RESTORE @ 0 x, EXPIRE @ 1, PERSIST @, GETDEL @, INCR @, HINCRBY @ f 1,
            SORT @, SADD @ m, SMEMBERS @, LPOP @, RPUSH @ v, XDEL @ 1-1, XTRIM @ MAXLEN 0, XSETID @ 1-1,
            XGROUP DESTROY @ g""");

    private static final Map<Key, Set<String>> ALLOWED = new EnumMap<>(Key.class);

    static {
        // These hold a secret, or may: a caller's own, an answer made for it, or a path with its query.
        allow(Set.of(), SECRETS, SECRET_ORIGINS, SECRETS_REVISION, HANDOFF, SHARED, REQUESTS, SCAN, MAILBOX);
        // No client needs these.
        allow(
                Set.of(),
                LOCK,
                SUCCESSOR,
                ROSTER,
                WORKER_LIMITS,
                WORKERS_MOVABLE,
                ROBOTS,
                WAITERS,
                READERS_SEEN,
                CALLS,
                CALLS_SEEN);
        allow(Set.of(), AGENTS, TURNS, KINDS, LANE, LANES, SENDING, DOUBTS_TIMED, POSTED, INTRODUCED);
        allow(Set.of(), REFUSED, REFUSED_OFTEN, REFUSED_COUNTS, UNSENT, UNSENT_BODIES, OPEN, OPEN_THROUGH);
        allow(Set.of(), BOARDS, BOARDS_SEEN, TURNS_URGENT, TURNS_BULK, PASSED, REVIEW, REVIEW_OF, REPLIES, RULES);
        allow(Set.of(), USAGE, USAGE_COUNTS, USAGE_SEEN, AUDIT);
        // The board, the posts, and what the status is made of.
        allow(READS, ITEMS, FEED, CHANGES, GROUP, MEMBERS, ASIDE, INBOX, POST, RESULTS);
        allow(READS, STATUS, META, LEADER, WORKERS, VERSIONS, LIMITS, POLL, FAULTS, QUEUE, QUEUED, UNFINISHED, DOUBTS);
        allow(READS, ATTENTION, BUDGET_GET, BUDGET_POST, SPENT, READERS, BACKOFF_GET, BACKOFF_POST, HOLD, HOLDS);
        allow(READS, PAUSED, QUARANTINE, QUARANTINE_KINDS);
        // Taking a thread, and finding a post and its replies.
        allow(READS, MARK, MARK_ENDED, MUTED, THREAD_POSTS, TAKEN, TAKEN_UNTIL, TAKEN_BACK);
        allow(commands("HDEL @ f, HSET @ f v, PEXPIRE @ 1"), TAKEN);
        allow(commands("PEXPIRE @ 1, ZADD @ 1 m, ZREM @ m, ZREMRANGEBYSCORE @ 0 1"), TAKEN_UNTIL, TAKEN_BACK);

        // Following and posting.
        allow(GROUP_WORK, CHANGES);
        allow(commands("DEL @, HDEL @ f, HSET @ f v"), GROUP);
        allow(commands("ZADD @ 1 m, ZREM @ m, ZREMRANGEBYSCORE @ 0 1"), MEMBERS);
        allow(commands("XADD @ * f v"), INBOX, ASIDE);
        allow(commands("HSET @ f v, PEXPIRE @ 1"), INBOX_NAMED);
        allow(commands("GET @, SET @ v"), INBOX_NONCE);
    }

    private static final Set<String> TRIED = Stream.concat(Stream.of(ON_ANY_KEY, NEVER), ALLOWED.values().stream())
            .flatMap(Set::stream)
            .collect(toSet());

    @BeforeAll
    static void createTheUser() throws IOException {
        AgentUser.create(SERVER.commands());
    }

    @ParameterizedTest
    @EnumSource
    void anAgentMayDoWithEachKeyJustWhatTheTableSays(Key key) {
        assertThat(ALLOWED).as("Decide what an agent may do with %s", key).containsKey(key);
        Set<String> expected = new HashSet<>(ON_ANY_KEY);
        expected.addAll(ALLOWED.get(key));
        String name = key.in("main").replaceFirst(":$", ":1-1");

        assertThat(allowedOn(name)).as(name).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void keysThatAreNotABoardsOwnAreClosed() {
        assertThat(allowedOn("redisson_lock_token:" + LOCK.in("main"))).isEmpty();
        assertThat(allowedOn("another-application:items")).isEmpty();
    }

    /** So the table above leaves out nothing that the rule grants. */
    @Test
    void everyGrantedCommandIsInTheTableOrTakesNoKey() throws IOException {
        String rule = AgentUser.rule();
        List<String> untried = Pattern.compile("\\+([^\\s)]+)")
                .matcher(rule)
                .results()
                .map(granted -> granted.group(1))
                .filter(granted -> TRIED.stream()
                        .noneMatch(tried -> Pattern.compile(granted.replace('|', ' ') + " ", Pattern.CASE_INSENSITIVE)
                                .matcher(tried)
                                .lookingAt()))
                .toList();

        assertThat(String.join(" ", untried))
                .isEqualTo("ping select info time multi exec discard command asking client|setname"
                        + " cluster|myid cluster|nodes cluster|shards cluster|slots");
        assertThat(rule).contains(" resetchannels -@all ").doesNotContain(">", "#", "&", "nopass", " all", "(all");
    }

    @Test
    void aScriptOfItsOwnGetsNoFurther() {
        String secrets = SECRETS.in("main");
        SERVER.commands().hset(secrets, "ann", "a-secret");
        try (RedisClient client = RedisClient.create(AgentUser.uri(SERVER.uri()))) {
            RedisCommands<String, String> agent = client.connect().sync();
            assertThat(agent.<Long>eval("return redis.call('EXISTS', KEYS[1])", ScriptOutputType.INTEGER, secrets))
                    .isOne();
            for (String call : List.of(
                    "'HGET', KEYS[1], 'ann'",
                    "'HGET', '" + secrets + "', 'ann'",
                    "'SET', '" + PAUSED.in("main") + "', 'x'",
                    "'FLUSHALL'")) {
                assertThatThrownBy(() -> agent.eval("return redis.call(" + call + ")", ScriptOutputType.VALUE, secrets))
                        .as(call)
                        .isInstanceOf(RedisCommandExecutionException.class)
                        .hasMessageMatching("(?s).*(ACL failure|can't access|can't run).*");
            }
        }
    }

    /** If a later Redis can forbid these, the manual's list is out of date. */
    @Test
    void theInboxTakesWhatTheManualSaysNoRuleCanForbid() {
        for (String entry : List.of("* retry 1-1", "MAXLEN 0 * f v", "99999999999999-0 f v")) {
            assertThat(AgentUser.mayRun(SERVER.commands(), "XADD " + INBOX.in("main") + " " + entry))
                    .as(entry)
                    .isTrue();
        }
    }

    private static List<String> allowedOn(String key) {
        return TRIED.stream()
                .filter(command -> AgentUser.mayRun(SERVER.commands(), command.replace("@", key)))
                .toList();
    }

    private static void allow(Set<String> commands, Key... keys) {
        Stream.of(keys)
                .forEach(key ->
                        ALLOWED.computeIfAbsent(key, any -> new HashSet<>()).addAll(commands));
    }

    /** {@code @} stands for the key. */
    private static Set<String> commands(String list) {
        return Set.of(list.split(",\\s+", -1));
    }
}
