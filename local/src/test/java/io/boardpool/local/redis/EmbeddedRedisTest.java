package io.boardpool.local.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedRedisTest {
    private final int port = Loopback.freePort();
    private final List<EmbeddedRedis> members = new CopyOnWriteArrayList<>();

    @TempDir
    Path root;

    @AfterEach
    void leave() {
        members.forEach(EmbeddedRedis::close);
    }

    @Test
    void dataIsPrivateNeverEvictedAndThereAfterTheLastMemberLeft() throws IOException {
        EmbeddedRedis first = member("a");
        call("SET key kept");
        assertThat(call("CONFIG GET maxmemory-policy")).isEqualTo("noeviction");
        assertThat(Files.getPosixFilePermissions(root.resolve("a")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));

        first.close();
        first.ensureRunning();
        awaitGone();

        member("a");
        assertThat(call("GET key")).isEqualTo("kept");
    }

    @Test
    void serverOutlivesItsStarterUntilTheLastMemberLeaves() throws IOException {
        EmbeddedRedis starter = member("a");
        call("SET key shared");
        EmbeddedRedis joiner = member("b");

        starter.close();
        assertThat(call("GET key")).isEqualTo("shared");

        joiner.close();
        awaitGone();
    }

    @Test
    void membersThatComeAndGoTogetherShareOneServerAndLeaveNone() throws IOException {
        together(Stream.of("a", "a", "b", "c").map(name -> () -> member(name)));
        assertThat(memberCount()).isEqualTo(4);

        together(members.stream().map(member -> member::close));
        awaitGone();
    }

    @Test
    void memberThatArrivesAsTheLastOneLeavesHasAServer() throws IOException {
        member("a");
        for (int round = 0; round < 10; round++) {
            together(Stream.of(members.get(round)::close, () -> member("a")));
            assertThat(memberCount()).isOne();
        }
    }

    @Test
    void anyMemberRestartsTheServerWithItsDataAndTheOthersCountAgain() throws IOException {
        member("a");
        EmbeddedRedis joiner = member("b");
        call("SET key kept");
        assertThatThrownBy(() -> call("SHUTDOWN")).isInstanceOf(IOException.class);
        awaitGone();

        joiner.ensureRunning();

        assertThat(call("GET key")).isEqualTo("kept");
        await().until(() -> memberCount() == 2);
    }

    @Test
    void someoneElsesRedisIsRefusedAndLeftAlone() throws IOException {
        try (RedisServer other = RedisServer.start(root.resolve("other"), 0, List.of());
                RespConnection connection = new RespConnection(other.port())) {
            assertRefused(other.port());
            assertThat(connection.call("KEYS *")).isEmpty();
        }
    }

    @Test
    void serverThatIsNoRedisIsRefused() throws IOException {
        try (ServerSocket web = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            new Thread(() -> {
                        try (Socket client = web.accept()) {
                            client.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
                            client.getInputStream().transferTo(OutputStream.nullOutputStream());
                        } catch (IOException ignored) {
                            // The client hung up.
                        }
                    })
                    .start();
            assertRefused(port);
        }
    }

    private void assertRefused(int taken) {
        assertThatThrownBy(() -> EmbeddedRedis.startOrJoin(root, taken))
                .isInstanceOf(NoRedisException.class)
                .hasMessageContainingAll("is taken", "--redis")
                .hasMessageNotContaining("\n");
    }

    private EmbeddedRedis member(String directory) {
        EmbeddedRedis member = EmbeddedRedis.startOrJoin(root.resolve(directory), port);
        members.add(member);
        return member;
    }

    private static void together(Stream<Runnable> actions) {
        CompletableFuture.allOf(actions.map(
                                action -> CompletableFuture.runAsync(action, run -> new Thread(run).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private long memberCount() throws IOException {
        return call("CLIENT LIST")
                .lines()
                .filter(client -> client.contains("name=boardpool-member"))
                .count();
    }

    private String call(String command) throws IOException {
        try (RespConnection connection = new RespConnection(port)) {
            return connection.call(command);
        }
    }

    private void awaitGone() {
        await().until(() -> !Loopback.isListening(port));
    }
}
