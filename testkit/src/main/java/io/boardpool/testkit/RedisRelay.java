package io.boardpool.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/**
 * Stands between a worker and Redis, so that a test can act at an exact step. Scripts are called by their digest, so the text
 * to look for is one of their keys or arguments. A callback runs once, and holds up only its own connection.
 */
public final class RedisRelay implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    private record Trap(String text, Runnable callback, CompletableFuture<Void> done) {
        void fire() {
            try {
                callback.run();
                done.complete(null);
            } catch (RuntimeException | AssertionError e) {
                done.completeExceptionally(e);
            }
        }
    }

    private interface Pump {
        void run() throws IOException;
    }

    private final int redisPort;
    private final ServerSocket listener;
    private final List<Trap> onCommand = new CopyOnWriteArrayList<>();
    private final List<Trap> onReply = new CopyOnWriteArrayList<>();
    private final List<Trap> onReplyText = new CopyOnWriteArrayList<>();
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private volatile boolean refusing;
    private volatile boolean dropping;
    private volatile Duration delay = Duration.ZERO;

    @SuppressWarnings("AddressSelection") // The host is a literal address.
    public RedisRelay(int redisPort) {
        this.redisPort = redisPort;
        try {
            listener = new ServerSocket();
            listener.bind(new InetSocketAddress(HOST, 0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(this::accept, () -> {});
    }

    /** For a worker's {@code --redis}. */
    public String uri() {
        return "redis://" + HOST + ":" + listener.getLocalPort();
    }

    /**
     * Runs the callback before the next command that contains the text. The command then goes on to Redis, even if its
     * sender is dead by then, unless the callback has called {@link #cut} or {@link #blackHole}.
     */
    public CompletableFuture<Void> before(String text, Runnable callback) {
        return set(onCommand, text, callback);
    }

    /**
     * Lets Redis run the next command that contains the text, then runs the callback and closes that connection
     * without the reply. A sender that is still alive may repeat the command.
     */
    public CompletableFuture<Void> insteadOfReply(String text, Runnable callback) {
        return set(onReply, text, callback);
    }

    /**
     * Holds back the next reply that itself contains the text, and all replies behind it, while the callback runs.
     * Commands still reach Redis meanwhile.
     */
    public CompletableFuture<Void> beforeReplyWith(String text, Runnable callback) {
        return set(onReplyText, text, callback);
    }

    /** Closes every connection, and each new one until {@link #heal}. */
    public void cut() {
        refusing = true;
        connections.forEach(Connection::close);
    }

    /** Keeps connections open and passes nothing on, in either direction, until {@link #heal}. */
    public void blackHole() {
        dropping = true;
    }

    /** Silences each connection that has carried nothing for this long, as a NAT does. Returns how many. */
    public int forgetIdleFor(Duration idle) {
        List<Connection> forgotten = connections.stream()
                .filter(connection -> System.nanoTime() - connection.usedAtNanos > idle.toNanos())
                .toList();
        forgotten.forEach(connection -> connection.lostBytes = true);
        return forgotten.size();
    }

    /** Delays each command and each reply, and so all that follows on its connection, until {@link #heal}. */
    public void delay(Duration each) {
        delay = each;
    }

    /** New connections work again. One that has lost bytes stays silent, like a half-open socket. */
    public void heal() {
        refusing = false;
        dropping = false;
        delay = Duration.ZERO;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }

    private static CompletableFuture<Void> set(List<Trap> traps, String text, Runnable callback) {
        Trap trap = new Trap(text, callback, new CompletableFuture<>());
        traps.add(trap);
        return trap.done();
    }

    private static Optional<Trap> take(List<Trap> traps, String message) {
        // Of two connections that find the same trap, only one removes it.
        return traps.stream()
                .filter(trap -> message.contains(trap.text()))
                .findFirst()
                .filter(traps::remove);
    }

    private void accept() throws IOException {
        while (!listener.isClosed()) {
            Connection connection = new Connection(listener.accept());
            connections.add(connection);
            if (refusing) {
                connection.close();
            } else {
                inBackground(connection::pumpCommands, connection::close);
            }
        }
    }

    private static void inBackground(Pump pump, Runnable atEnd) {
        Thread thread = new Thread(
                () -> {
                    try {
                        pump.run();
                    } catch (IOException closed) {
                        // The usual end of a connection.
                    } finally {
                        atEnd.run();
                    }
                },
                "redis-relay");
        thread.setDaemon(true);
        thread.start();
    }

    private final class Connection {
        private final Socket worker;
        private final Socket redis = new Socket();
        // Threads share a connection, so the next reply need not be the one to the last command.
        private final Queue<String> unanswered = new ConcurrentLinkedQueue<>();
        private volatile boolean lostBytes;
        private volatile long usedAtNanos = System.nanoTime();

        Connection(Socket worker) {
            this.worker = worker;
        }

        @SuppressWarnings("AddressSelection") // The host is a literal address.
        void pumpCommands() throws IOException {
            worker.setTcpNoDelay(true);
            redis.setTcpNoDelay(true);
            redis.connect(new InetSocketAddress(HOST, redisPort));
            inBackground(this::pumpReplies, this::close);
            InputStream in = new BufferedInputStream(worker.getInputStream());
            while (true) {
                byte[] command = Resp.read(in);
                String text = new String(command, UTF_8);
                take(onCommand, text).ifPresent(Trap::fire);
                unanswered.add(text);
                forward(command, redis);
            }
        }

        private void pumpReplies() throws IOException {
            InputStream in = new BufferedInputStream(redis.getInputStream());
            while (true) {
                byte[] reply = Resp.read(in);
                String text = new String(reply, UTF_8);
                String command = reply[0] == '>' ? null : unanswered.poll();
                // After NOSCRIPT nothing has run yet, and the command comes again with the script's source.
                Optional<Trap> trap =
                        command != null && !text.startsWith("-NOSCRIPT") ? take(onReply, command) : Optional.empty();
                if (trap.isPresent()) {
                    lostBytes = true;
                    trap.get().fire();
                    return;
                }
                take(onReplyText, text).ifPresent(Trap::fire);
                forward(reply, worker);
            }
        }

        private void forward(byte[] bytes, Socket to) throws IOException {
            usedAtNanos = System.nanoTime();
            LockSupport.parkNanos(delay.toNanos());
            if (dropping) {
                lostBytes = true;
            } else if (!lostBytes) {
                to.getOutputStream().write(bytes);
            }
        }

        void close() {
            connections.remove(this);
            try (worker) {
                redis.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
