package io.boardpool.local.practice;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** A running board, empty at first and held in memory. */
public final class PracticeBoard implements AutoCloseable {
    private static final int BACKLOG = 512;

    static {
        // Without it each response waits some 40 ms between its headers and its body. The JDK has no
        // other switch, and reads this one when the process makes its first HttpServer.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    }

    private final AtomicReference<Rules> rules;
    private final Forum forum;
    private final Traffic traffic;
    private final RequestHandler handler;
    private final HttpServer server;
    private final URI url;
    // A thread for each request, so that long polls and slow interceptors hold nobody else up.
    private final ExecutorService handlers = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "practice-board");
        thread.setDaemon(true);
        return thread;
    });

    private PracticeBoard(InetSocketAddress address, Rules initial, Supplier<Duration> clockOffset) throws IOException {
        rules = new AtomicReference<>(initial);
        forum = new Forum(rules::get, clockOffset);
        traffic = new Traffic(rules::get, clockOffset);
        handler = new RequestHandler(rules::get, traffic, new Router(forum));
        server = HttpServer.create(address, BACKLOG);
        url = urlOf(address.getAddress(), server.getAddress().getPort());
        server.setExecutor(handlers);
        server.createContext("/", handler);
        server.start();
    }

    /** Starts a board on any free port of the loopback address. */
    public static PracticeBoard start(Rules rules) {
        return start(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), rules, () -> Duration.ZERO);
    }

    /**
     * Starts a board. Port 0 means any free one.
     *
     * @param clockOffset how far the board's clock is ahead of real time, in all but its {@code Date} header
     * @throws UncheckedIOException if it cannot listen there
     */
    public static PracticeBoard start(InetSocketAddress address, Rules rules, Supplier<Duration> clockOffset) {
        try {
            return new PracticeBoard(address, rules, clockOffset);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** The base URL, with no slash at the end. */
    public URI url() {
        return url;
    }

    public Forum forum() {
        return forum;
    }

    public Traffic traffic() {
        return traffic;
    }

    /** Applies from the next request on. Content, secrets and the limiter's logs stay. */
    public void setRules(Rules replacement) {
        rules.set(replacement);
    }

    /** Replaces the interceptor. {@code (arrival, board) -> board.get()} intercepts nothing. */
    public void intercept(Interceptor interceptor) {
        handler.intercept(interceptor);
    }

    /** Drops all connections and interrupts the requests in progress. */
    @Override
    public synchronized void close() {
        if (!handlers.isShutdown()) {
            server.stop(0);
            handlers.shutdownNow();
        }
    }

    private static URI urlOf(InetAddress bound, int port) {
        String host = (bound.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound).getHostAddress();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port);
    }
}
