package io.boardpool.testkit;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A relay that failed to break things would let the fault tests pass without any fault. */
class RedisRelayTest {
    @AutoClose
    private final TestRedis server = TestRedis.start();

    @AutoClose
    private final RedisRelay relay = new RedisRelay(server.port());

    @Test
    void callbacksRunJustBeforeAndJustAfterTheirCommand() throws IOException {

        CompletableFuture<Void> before =
                relay.before("second", () -> assertThat(count("second")).isNull());
        CompletableFuture<Void> after =
                relay.insteadOfReply("second", () -> assertThat(count("second")).isEqualTo("1"));
        try (Socket socket = connect(relay)) {
            increment(socket, "first");
            increment(socket, "second");

            assertThat(socket.getInputStream().readAllBytes()).asString(UTF_8).isEqualTo(":1\r\n");
        }
        assertThat(before).isCompleted();
        assertThat(after).isCompleted();
    }

    @Test
    void commandsPassAHeldReplyAndTheirRepliesWaitBehindIt() throws IOException {

        server.commands().set("first", "41");
        CompletableFuture<Void> holding = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        CompletableFuture<Void> held = relay.beforeReplyWith(":42", () -> {
            holding.complete(null);
            released.join();
        });
        try (Socket socket = connect(relay)) {
            increment(socket, "first");
            eventually("the first reply").until(holding::isDone);
            increment(socket, "second");
            eventually("the second command").until(() -> "1".equals(count("second")));
            assertThat(socket.getInputStream().available()).isZero();

            released.complete(null);
            assertThat(socket.getInputStream().readNBytes(9)).asString(UTF_8).isEqualTo(":42\r\n:1\r\n");
            assertThat(held).succeedsWithin(Duration.ofSeconds(60));
        }
    }

    @Test
    void aBlackHoleIsSilentACutHangsUpAndBothHeal() throws IOException {

        try (Socket socket = connect(relay)) {
            CompletableFuture<Void> swallowed = relay.before("count", relay::blackHole);
            increment(socket, "count");
            eventually("the command").until(swallowed::isDone);
            socket.setSoTimeout(200);
            assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);

            relay.cut();
            socket.setSoTimeout(60_000);
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
        relay.heal();
        try (Socket socket = connect(relay)) {
            increment(socket, "count");
            assertThat(Resp.read(socket.getInputStream())).asString(UTF_8).isEqualTo(":1\r\n");
        }
    }

    private String count(String key) {
        return server.commands().get(key);
    }

    @SuppressWarnings("AddressSelection") // The host is a literal address.
    private static Socket connect(RedisRelay relay) throws IOException {
        URI uri = URI.create(relay.uri());
        Socket socket = new Socket();
        socket.setSoTimeout(60_000);
        socket.connect(new InetSocketAddress(uri.getHost(), uri.getPort()));
        return socket;
    }

    private static void increment(Socket socket, String key) throws IOException {
        String command = "*2\r\n$4\r\nINCR\r\n$" + key.length() + "\r\n" + key + "\r\n";
        socket.getOutputStream().write(command.getBytes(UTF_8));
    }
}
