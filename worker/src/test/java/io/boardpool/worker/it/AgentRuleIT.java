package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.client.BoardPool;
import io.boardpool.client.Listing;
import io.boardpool.common.Change;
import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.coordinator.feed.GroupMember;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.TestCluster;
import io.boardpool.testkit.TestRedis;
import io.boardpool.testkit.TestTools;
import io.boardpool.worker.fixture.TestPool;
import io.lettuce.core.Consumer;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.XClaimArgs;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.cluster.SlotHash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Java client and the manual's Python, as the user of the shipped rule for agents. Redis refuses them nothing. */
class AgentRuleIT {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @AutoClose
    private static final TestCluster CLUSTER = TestCluster.start();

    @AutoClose
    private final TestPool pool =
            TestPool.onOwnRedis(TestPool.unlimited(Generation.V0_3)).with(TestPool.FAST);

    private List<TestRedis> nodes = List.of();

    /** Has all rights on the server that holds the board. */
    private RedisCommands<String, String> redis = pool.redis();

    /** Returns the agent's URI. */
    private String startThePool(boolean onCluster) throws IOException {
        nodes = onCluster ? CLUSTER.nodes() : List.of(pool.server);
        for (TestRedis node : nodes) {
            AgentUser.create(node.commands());
        }
        if (onCluster) {
            redis = CLUSTER.primary(SlotHash.getSlot(pool.name) * 3 / SlotHash.SLOT_COUNT)
                    .commands();
            redis.flushall();
        }
        String uri = onCluster ? CLUSTER.uri() : pool.server.uri();
        pool.forum.openThread("stranger", "At first", "Some text to read");
        pool.startAs("only", "--redis=" + uri, "--limit=write=100/1h/account");
        eventually("the board to be loaded").until(() -> redis.hexists(pool.key(Key.FEED), "seq"));
        return AgentUser.uri(uri);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyMethodOfTheJavaClientWorks(boolean onCluster) throws Exception {
        String uri = startThePool(onCluster);
        try (BoardPool client = BoardPool.connect(uri);
                GroupFollower follower = new GroupFollower(uri) {
                    @Override
                    public void onChange(Change change) {
                        super.onChange(change);
                        throw new IllegalStateException("So that the change is set aside.");
                    }

                    @Override
                    public void onSetAside(Change change) {
                        told.add("aside");
                    }
                }) {
            Listing before = client.list(PATIENCE).orElseThrow();
            assertThat(before.items()).hasSize(1);
            for (Post post : List.of(
                    Post.thread("ann", "By its path", "Some text to read").withKey("k"),
                    Post.named("thread", "bob", Map.of("title", "By its name", "text", "Other text to read")))) {
                assertThat(client.awaitResult(client.post(post), PATIENCE)
                                .orElseThrow()
                                .state())
                        .isEqualTo(PostState.SENT);
            }
            eventually().until(() -> client.list(PATIENCE).orElseThrow().items().size() == 3);

            String taken = client.take("cat", PATIENCE).orElseThrow().thread().id();
            assertThat(client.giveBack("cat", taken)).isTrue();
            assertThat(client.awaitReplies(
                                    client.findPost("ann", "k").orElseThrow().id(), "", Duration.ZERO)
                            .items())
                    .isEmpty();

            follower.start(before.position()).awaitTold("By its path");
            useUpTheAttempts();
            follower.awaitTold("aside");
            redis.xgroupDestroy(pool.key(Key.CHANGES), "followers");
            follower.awaitTold("RESET");

            redis.set(pool.key(Key.PAUSED), "for the test");
            String waiting = client.post(Post.thread("cat", "Later", "Text that waits"));
            eventually().until(() -> redis.hexists(pool.key(Key.POST) + waiting, "state"));
            redis.hset(pool.key(Key.HOLD) + "write:dan", "until_ms", "99999999999999");
            redis.zadd(pool.key(Key.HOLDS), 99999999999999.0, "write:dan");
            redis.set(pool.key(Key.ATTENTION), "of the wrong type");
            assertThat(client.status().orElseThrow()).satisfies(status -> {
                assertThat(status.running()).isTrue();
                assertThat(status.waitingPosts()).isOne();
                assertThat(status.json()).contains("for the test", "dan", "followers", "must be a zset");
            });
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theManualsPythonFollowsAsAGroup(boolean onCluster) throws Exception {
        String uri = startThePool(onCluster);
        String example = new ManualPage("examples.md").code("Python, as a consumer group");
        if (onCluster) {
            // The two changes that the manual asks for.
            example = example.replace("redis.from_url", "redis.RedisCluster.from_url");
            uri = AgentUser.uri(CLUSTER.primary(0).uri());
        }
        Path printed = pool.directory().resolve("printed");
        ProcessBuilder command = new ProcessBuilder(TestTools.find("python").toString(), "-c", example, "one")
                .redirectErrorStream(true)
                .redirectOutput(printed.toFile());
        command.environment().put("BOARDPOOL_REDIS", uri);
        Process python = command.start();
        try {
            eventually("the group")
                    .failFast(() -> assertThat(python.isAlive())
                            .as(Files.readString(printed))
                            .isTrue())
                    .until(() -> !redis.xinfoGroups(pool.key(Key.CHANGES)).isEmpty());

            pool.forum.openThread("stranger", "Hello", "Is anybody there?");

            eventually().untilAsserted(() -> assertThat(printed).hasContent("threads stranger Is anybody there?"));
            eventually()
                    .until(() ->
                            redis.xpending(pool.key(Key.CHANGES), "greeters").getCount() == 0);
            assertThat(python.isAlive()).isTrue();
        } finally {
            python.destroyForcibly();
        }
    }

    /** redis-py offers its name and version, and goes on if that is refused. */
    @AfterEach
    void nothingWasRefused() {
        assertThat(nodes.stream().flatMap(node -> node.commands().aclLog().stream()))
                .allMatch(entry -> String.valueOf(entry.get("object")).startsWith("client|"));
    }

    /** Saves the waits between five attempts. */
    private void useUpTheAttempts() {
        String changes = pool.key(Key.CHANGES);
        var held = redis.xpending(changes, "followers", Range.create("-", "+"), Limit.from(1))
                .get(0);
        redis.xclaim(
                changes,
                Consumer.from("followers", held.getConsumer()),
                XClaimArgs.Builder.justid().retryCount(GroupMember.ATTEMPTS),
                held.getId());
    }
}
