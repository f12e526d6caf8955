package io.boardpool.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Item;
import io.boardpool.common.Position;
import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.feed.TestLeader;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class BoardPoolTest {
    private static final Post POST = Post.thread("ann", "Title", "Text").withKey("k");

    @AutoClose
    private static final TestRedis SERVER = TestRedis.start();

    @AutoClose
    private final TestBoard board = new TestBoard(SERVER);

    private final TestLeader leader = new TestLeader(board);
    private final String name = leader.node().redis.name();

    @AutoClose
    private final BoardPool client = BoardPool.connect(SERVER.uri(), name);

    @Test
    void aListingWaitsForTheBaselineAndComesWithItsPosition() throws Exception {
        assertThat(client.list(Duration.ofMillis(20))).isEmpty();
        FutureTask<Optional<Listing>> waiting = start(() -> client.list(ChronoUnit.FOREVER.getDuration()));
        leader.baseline();
        assertThat(waiting.get()).isPresent();

        Position head = leader.add("a");
        Listing listing = client.list(Duration.ZERO).orElseThrow();
        assertThat(listing.items()).extracting(Item::id).containsExactly("a");
        assertThat(listing.position()).isEqualTo(head);
    }

    @Test
    void aPostIsAwaitedUntilItsResultOrTheTimeout() throws Exception {
        String id = client.post(POST);
        assertThat(board.entries(Key.INBOX)).containsExactly(JsonCodec.fields(POST));
        assertThat(client.awaitResult(id, Duration.ofMillis(20)).map(PostResult::state))
                .contains(PostState.WAITING);

        FutureTask<Optional<PostResult>> waiting = start(() -> client.awaitResult(id, TestBoard.LONG));
        Inbox inbox = new Inbox(leader.node().redis, () -> Fleet.NONE);
        inbox.reject(inbox.peek().get(0), "ann", "not today");
        assertThat(waiting.get().map(PostResult::state)).contains(PostState.REJECTED);
        assertThat(client.awaitResult("1-1", TestBoard.LONG)).isEmpty();
    }

    @Test
    void theStatusComesInBriefAndInFull() {
        board.commands().set(board.key(Key.PAUSED), "lunch");
        client.post(POST);

        Status status = client.status().orElseThrow();
        assertThat(status.holds()).containsExactly("paused: lunch");
        assertThat(status.waitingPosts()).isOne();
        assertThat(Json.text(Json.read(status.json()), "board")).isEqualTo(board.url);
        try (BoardPool unused = BoardPool.connect(SERVER.uri())) {
            assertThat(unused.status()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "2"})
    void anotherFormatIsRefused(String format) {
        board.set(Key.META, Map.of("format", format));

        assertThatThrownBy(() -> BoardPool.connect(SERVER.uri(), name))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("has format '" + format + "', and this client reads only format 1");
        assertThatThrownBy(() -> client.post(POST)).isInstanceOf(IllegalStateException.class);
        assertThat(board.entries(Key.INBOX)).isEmpty();
    }

    @Test
    void connectingSaysWhatIsWrong() {
        assertThatThrownBy(() -> BoardPool.connect("no uri")).hasMessageStartingWith("redisUri is not a Redis URI");
        assertThatThrownBy(() -> BoardPool.connect(SERVER.uri(), "{x}")).hasMessageStartingWith("name is '{x}'");
        assertThatThrownBy(() -> BoardPool.connect(SERVER.uri().replace("//", "//ann:hunter2@")))
                .isInstanceOf(PoolUnavailableException.class)
                .hasMessageContaining("WRONGPASS")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(classes = {BoardPool.class, Listener.class, Listing.class, Status.class})
    void noInternalTypeShowsInASignature(Class<?> type) {
        assertThat(Stream.<Executable>concat(Stream.of(type.getMethods()), Stream.of(type.getConstructors()))
                        .filter(member -> Modifier.isPublic(member.getModifiers()))
                        .map(Executable::toGenericString))
                .noneMatch(signature -> signature.matches(".*(lettuce|redisson|coordinator).*"));
    }

    private static <T> FutureTask<T> start(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        new Thread(task).start();
        return task;
    }
}
