package io.boardpool.worker.board;

import io.boardpool.common.internal.Ticker;
import java.time.Duration;
import java.time.Instant;
import okhttp3.OkHttpClient;
import okhttp3.Response;

/** The JDK's HTTP server always sends the real time as {@code Date}. This client moves that header with a test's clock. */
public final class ClockedHttpClient {
    private ClockedHttpClient() {}

    public static BoardHttpClient of(BoardHttpClient client, Ticker clock) {
        OkHttpClient clocked = client.okHttp
                .newBuilder()
                .addNetworkInterceptor(chain -> moveDate(chain.proceed(chain.request()), clock.offset()))
                .build();
        return new BoardHttpClient(clocked, client.proxies);
    }

    private static Response moveDate(Response response, Duration offset) {
        Instant date = offset.isZero() ? null : response.headers().getInstant("Date");
        return date == null
                ? response
                : response.newBuilder()
                        .headers(response.headers()
                                .newBuilder()
                                .set("Date", date.plus(offset))
                                .build())
                        .build();
    }
}
