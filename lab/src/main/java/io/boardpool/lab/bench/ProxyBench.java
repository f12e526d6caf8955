package io.boardpool.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.local.practice.Generation;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import okhttp3.Headers;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

/** The time of one read through the proxy of a {@code plain} board, beside the same read made directly. */
final class ProxyBench {
    private static final int WARM_UPS = 3;
    private static final int ROUNDS = 7;
    private static final int CALLS = 500;

    private record Way(String name, Callable<?> call, Samples micros) {
        Way(String name, Callable<?> call) {
            this(name, call, new Samples());
        }
    }

    private final OkHttpClient client = new OkHttpClient();
    private final AtomicLong pages = new AtomicLong();

    private ProxyBench() {}

    static void run() throws Exception {
        new ProxyBench().measure();
    }

    private void measure() throws Exception {
        try (BenchPool pool = new BenchPool(Generation.V0_3);
                Limiters limiters = new Limiters(pool.redis)) {
            String proxy = pool.start("one", "", "--profile=plain", "--limit=read,write=100000/1s")
                    .uri("/v1/boards/main/proxy")
                    .toString();
            Limiters.Limiter redis = limiters.ping();
            Headers signed = Headers.of("Authorization", "Bearer key");
            Way ping = new Way("PING", () -> redis.tryAcquire(0));
            Way direct = new Way("directly", () -> read(pool.board.url() + newPage(), signed));
            List<Way> ways = List.of(
                    ping,
                    direct,
                    new Way(
                            "directly, on a new connection",
                            () -> read(pool.board.url() + newPage(), Headers.of("Connection", "close"))),
                    new Way("with a credential", () -> read(proxy + newPage(), signed)),
                    new Way("anonymous, a new URL", () -> read(proxy + newPage(), Headers.of())),
                    new Way("anonymous, a URL just read", () -> read(proxy + "/metrics", Headers.of())));
            for (int round = -WARM_UPS; round < ROUNDS; round++) {
                for (Way way : ways) {
                    double micros = medianMicros(way.call());
                    if (round >= 0) {
                        way.micros().add(micros);
                    }
                }
            }
            Bench.row("Read | µs | Added, in PINGs");
            for (Way way : ways) {
                double added = (way.micros().median() - direct.micros().median())
                        / ping.micros().median();
                Bench.row(way.name(), way.micros().spread(0), way.equals(ping) ? "" : Samples.number(added, 1));
            }
        }
    }

    private String newPage() {
        return "/metrics?page=" + pages.incrementAndGet();
    }

    private byte[] read(String url, Headers headers) throws IOException {
        try (Response response = client.newCall(
                        new Request.Builder().url(url).headers(headers).build())
                .execute()) {
            assertThat(response.code()).isEqualTo(200);
            return response.body().bytes();
        }
    }

    private static double medianMicros(Callable<?> call) throws Exception {
        Samples micros = new Samples();
        for (int i = 0; i < CALLS; i++) {
            long began = System.nanoTime();
            call.call();
            micros.add((System.nanoTime() - began) / 1e3);
        }
        return micros.median();
    }
}
