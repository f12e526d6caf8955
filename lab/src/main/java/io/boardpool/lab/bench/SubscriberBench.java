package io.boardpool.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.lettuce.core.RedisClient;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.api.async.RedisAsyncCommands;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** From a change on a quiet 0.3 board to each of a worker's event-stream subscribers, beside a bare XREAD BLOCK. */
final class SubscriberBench {
    private static final int WARM_UPS = 10;
    private static final int CHANGES = 40;
    private static final byte[] REQUEST =
            "GET /v1/boards/main/changes HTTP/1.1\r\nHost: localhost\r\nAccept: text/event-stream\r\n\r\n"
                    .getBytes(UTF_8);

    private SubscriberBench() {}

    static void run() throws Exception {
        Bench.row("Subscribers | GETs a change | Board to agent, ms | Stream to agent: median, p99, ms"
                + " | Bare XREAD: median, p99, ms | Redis connections");
        try (BenchPool pool = new BenchPool(Generation.V0_3);
                RedisClient client = RedisClient.create(pool.redis.uri())) {
            String thread = pool.fill(1400, 80, new Random(1)).get(0);
            BenchPool.Running worker = pool.startUnlimited("");
            for (int subscribers : new int[] {5, 50, 1000}) {
                try (Selector selector = Selector.open();
                        var bare = client.connect()) {
                    for (int i = 0; i < subscribers; i++) {
                        SocketChannel socket = SocketChannel.open(
                                new InetSocketAddress(InetAddress.getLoopbackAddress(), worker.port()));
                        socket.write(ByteBuffer.wrap(REQUEST));
                        socket.configureBlocking(false).register(selector, SelectionKey.OP_READ);
                    }
                    receive(selector, subscribers, "id: ");
                    measure(pool, thread, selector, subscribers, bare.async());
                    for (SelectionKey key : selector.keys()) {
                        key.channel().close();
                    }
                }
            }
        }
    }

    @SuppressWarnings("unchecked") // Lettuce takes its offsets as generic varargs.
    private static void measure(
            BenchPool pool, String thread, Selector selector, int subscribers, RedisAsyncCommands<String, String> bare)
            throws Exception {
        Samples fromBoard = new Samples();
        Samples fromStream = new Samples();
        Samples bareDelay = new Samples();
        long requests = pool.board.traffic().requests("GET");
        for (int change = -WARM_UPS; change < CHANGES; change++) {
            var read = bare.xread(
                            XReadArgs.Builder.block(20_000), XReadArgs.StreamOffset.latest(BenchPool.key(Key.CHANGES)))
                    .thenApply(entries ->
                            List.of(Double.parseDouble(entries.get(0).getId().split("-", -1)[0]), nowMs()))
                    .toCompletableFuture();
            Thread.sleep(150);
            double made = nowMs();
            pool.forum.reply(thread, "agent-0", "One more reply.");
            List<Double> received = receive(selector, subscribers, "data: ");
            double published = read.get().get(0);
            if (change >= 0) {
                bareDelay.add(read.get().get(1) - published);
                received.forEach(at -> fromBoard.add(at - made));
                received.forEach(at -> fromStream.add(at - published));
            }
        }
        long gets = pool.board.traffic().requests("GET") - requests;
        String perChange = Samples.number(gets / (double) (WARM_UPS + CHANGES), 1);
        // Less the benchmark's own two.
        long connections = BenchPool.info(pool.redis, "connected_clients") - 2;
        Bench.row(subscribers, perChange, fromBoard.spread(0), tail(fromStream), tail(bareDelay), connections);
    }

    /** When each subscriber next got that text. */
    private static List<Double> receive(Selector selector, int subscribers, String text) throws IOException {
        Map<SelectionKey, Double> times = new HashMap<>();
        ByteBuffer buffer = ByteBuffer.allocate(8192);
        while (times.size() < subscribers) {
            assertThat(selector.select(30_000)).as("ready subscribers").isPositive();
            for (SelectionKey key : selector.selectedKeys()) {
                int read = ((SocketChannel) key.channel()).read(buffer.clear());
                if (new String(buffer.array(), 0, read, UTF_8).contains(text)) {
                    times.putIfAbsent(key, nowMs());
                }
            }
            selector.selectedKeys().clear();
        }
        return List.copyOf(times.values());
    }

    private static String tail(Samples samples) {
        return Samples.number(samples.median(), 1) + ", " + Samples.number(samples.quantile(0.99), 1);
    }

    /** Redis runs on this machine, so its entry ids are on this clock. */
    private static double nowMs() {
        return Duration.between(Instant.EPOCH, Instant.now()).toNanos() / 1e6;
    }
}
