package io.boardpool.worker.board;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.backoff.Setback;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.RequestRecord;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import okhttp3.ConnectionPool;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends requests to the board, each with a token, and reports each to the budget. Safe to share between threads. */
public final class Gateway {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final int MOST_HOPS = 5;

    private final BoardSettings settings;
    private final Budget budget;
    private final Consumer<Setback> setbacks;
    private final Set<Exchange> longPolls = ConcurrentHashMap.newKeySet();
    private final OkHttpClient client = new OkHttpClient.Builder()
            .retryOnConnectionFailure(false)
            .followRedirects(false)
            .followSslRedirects(false)
            // On a reused connection that the server has closed, nobody can tell whether a post arrived.
            .connectionPool(new ConnectionPool(0, 1, TimeUnit.SECONDS))
            .protocols(List.of(Protocol.HTTP_1_1))
            // Each call has one timeout for all of its steps: its token's deadline.
            .connectTimeout(Duration.ZERO)
            .readTimeout(Duration.ZERO)
            .writeTimeout(Duration.ZERO)
            .build();
    private final Tally tally = new Tally();
    private volatile Robots robots = Robots.NONE;
    private volatile boolean stopping;

    /** {@code setbacks} hears of each reason to slow down, and must not throw. */
    public Gateway(BoardSettings settings, Budget budget, Consumer<Setback> setbacks) {
        this.settings = settings;
        this.budget = budget;
        this.setbacks = setbacks;
    }

    public Tally tally() {
        return tally;
    }

    public Robots robots() {
        return robots;
    }

    public void obey(Robots latest) {
        robots = latest;
    }

    /** Whether robots.txt lets us GET this. Ask before buying the token. */
    public boolean allows(String target) {
        return robots.allows(settings.url().resolve(target));
    }

    /** As {@link #allows(String)}, but an agent that signs its read is not crawling, so robots.txt does not bind it. */
    public boolean allows(BoardRequest request) {
        return request.isSigned() || allows(request.target());
    }

    /**
     * Sends a request. A GET follows redirects within the board's origin.
     *
     * @param hops waits for the token of each further hop, or gives up
     */
    public Outcome send(Token token, BoardRequest request, Supplier<Optional<Token>> hops) {
        return send(token, request, hops, outcome -> {});
    }

    /** Sends a post. {@code first} sees the outcome before Redis is told, which can take seconds. */
    public Outcome post(Token token, BoardRequest request, Consumer<Outcome> first) {
        return send(token, request, Optional::empty, first);
    }

    private Outcome send(Token token, BoardRequest request, Supplier<Optional<Token>> hops, Consumer<Outcome> first) {
        HttpUrl url = settings.url().resolve(request.target());
        Token next = token;
        for (int hop = 0; ; hop++) {
            Outcome outcome = exchange(next, request, url, first);
            if (!(outcome instanceof Outcome.Answered answer && REDIRECTS.contains(answer.status()))) {
                return outcome;
            }
            HttpUrl moved = answer.header("location").isEmpty() ? null : url.resolve(answer.header("location"));
            if (moved == null
                    || request.method() != Method.GET
                    || !settings.url().sameOrigin(moved)) {
                return redirected(answer, moved, "which is not followed. If the board has moved, change --board");
            }
            if (!request.target().equals("/robots.txt") && !request.isSigned() && !robots.allows(moved)) {
                return redirected(answer, moved, "which robots.txt disallows");
            }
            if (hop == MOST_HOPS) {
                return redirected(answer, moved, "after " + MOST_HOPS + " others");
            }
            Optional<Token> bought = hops.get();
            if (bought.isEmpty()) {
                return new Outcome.NotSent("no token to follow a redirect");
            }
            next = bought.get();
            url = moved;
        }
    }

    /** Cancels the long polls, now and from now on. Other requests run to their end. */
    public void stopLongPolls() {
        stopping = true;
        longPolls.forEach(Exchange::abandon);
    }

    private Outcome exchange(Token token, BoardRequest request, HttpUrl url, Consumer<Outcome> first) {
        if (token.method() != request.method()) {
            throw new IllegalArgumentException("A " + token.method() + " token cannot buy " + request);
        }
        // A post that succeeded may bring a secret, and no call to Redis may come between that and the disk.
        List<Setback> afterFirst = new ArrayList<>();
        Consumer<Setback> heard = setback -> {
            if (request.method() == Method.POST && setback.kind() == Setback.Kind.ADVISED) {
                afterFirst.add(setback);
            } else {
                setbacks.accept(setback);
            }
        };
        Exchange exchange = new Exchange(client, token, request, wire(request, url), heard);
        if (!request.longPoll().isZero()) {
            longPolls.add(exchange);
            if (stopping) {
                exchange.abandon();
            }
        }
        Outcome outcome;
        try {
            outcome = exchange.run(Math.min(settings.maxBodyBytes(), request.maxBodyBytes()));
        } finally {
            longPolls.remove(exchange);
        }
        first.accept(outcome);
        afterFirst.forEach(setbacks);
        RequestRecord record = exchange.record(url, outcome);
        tally.count(request.method(), record.status());
        try {
            budget.adopt(request.method(), exchange.policies());
            budget.finish(token, record);
        } catch (RedisUnavailableException e) {
            // The token just comes back later. The outcome matters more than the log.
            LOG.debug("Could not report {}", request, e);
        }
        return outcome;
    }

    private Request wire(BoardRequest request, HttpUrl url) {
        Headers.Builder headers = new Headers.Builder().add("User-Agent", settings.userAgent());
        // A validator goes back exactly as it came, ASCII or not.
        request.headers().forEach(headers::addUnsafeNonAscii);
        Request.Builder wire = new Request.Builder().url(url).headers(headers.build());
        String json = request.json();
        return (json == null ? (request.head() ? wire.head() : wire.get()) : wire.post(new OneShotJson(json))).build();
    }

    private static Outcome redirected(Outcome.Answered answer, @Nullable HttpUrl moved, String why) {
        String address = moved == null
                ? Text.quoted(answer.header("location"))
                : Text.printable(
                        moved.newBuilder().username("").password("").query(null).toString(), 200);
        return new Outcome.Unusable(answer.status(), "a redirect to " + address + ", " + why);
    }
}
