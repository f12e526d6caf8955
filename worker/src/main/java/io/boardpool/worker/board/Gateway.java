package io.boardpool.worker.board;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.backoff.Setback;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Policies;
import io.boardpool.coordinator.budget.RequestRecord;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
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
    private final Consumer<Token> spending;
    private final Set<Exchange> longPolls = ConcurrentHashMap.newKeySet();
    private final OkHttpClient client;
    private final Tally tally = new Tally();
    private final BoardClock clock = new BoardClock();
    private volatile Robots robots = Robots.NONE;
    private volatile boolean stopping;

    /**
     * Neither listener may throw.
     *
     * @param setbacks hears of each reason to slow down
     * @param spending hears of each token, before its request is sent
     */
    public Gateway(BoardSettings settings, Budget budget, Consumer<Setback> setbacks, Consumer<Token> spending) {
        this.spending = spending;
        this.settings = settings;
        this.budget = budget;
        this.setbacks = setbacks;
        this.client = HttpClients.of(settings);
    }

    public Tally tally() {
        return tally;
    }

    public BoardClock clock() {
        return clock;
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

    /** As {@link #allows(String)}, but an agent that reads its own mail is not crawling, so robots.txt does not bind it. */
    public boolean allows(BoardRequest request) {
        return request.isOwnMail() || allows(request.target());
    }

    /**
     * Sends a request. A GET follows redirects within the board's origin, and for robots.txt to any over HTTPS.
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
                boolean failed =
                        !(outcome instanceof Outcome.Answered whole) || whole.status() == 429 || whole.status() >= 500;
                return failed && !settings.url().sameOrigin(url)
                        ? unreachable("a redirect to " + address(url) + ", then " + outcome.describe())
                        : outcome;
            }
            HttpUrl moved = answer.header("location").isEmpty() ? null : url.resolve(answer.header("location"));
            boolean elsewhere = moved != null && !settings.url().sameOrigin(moved);
            if (moved == null || request.method() != Method.GET || (elsewhere && !request.isForRobots())) {
                return redirected(answer, moved, "which is not followed. If the board has moved, change --board");
            }
            if (elsewhere && !moved.isHttps()) {
                return unreachable("a redirect to " + address(moved) + ", which is followed only over HTTPS");
            }
            if (!request.isForRobots() && !request.isOwnMail() && !robots.allows(moved)) {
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
        spending.accept(token);
        // A post that succeeded may bring a secret, and no call to Redis may come between that and the disk.
        List<Setback> afterFirst = new ArrayList<>();
        Consumer<Setback> heard = setback -> {
            if (request.method() == Method.POST && !setback.isFailure()) {
                afterFirst.add(setback);
            } else {
                setbacks.accept(setback);
            }
        };
        // Another origin's waits, policies and clock are not the board's.
        boolean toBoard = settings.url().sameOrigin(url);
        Exchange exchange = new Exchange(
                client,
                token,
                request,
                wire(request, url),
                toBoard ? heard : setback -> {},
                toBoard ? clock : new BoardClock());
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
            budget.adopt(request.method(), toBoard ? exchange.policies() : Policies.NONE);
            budget.finish(token, record);
        } catch (RedisUnavailableException e) {
            // The token just comes back later. The outcome matters more than the log.
            LOG.debug("Could not report {}", request, e);
        }
        return outcome;
    }

    private Request wire(BoardRequest request, HttpUrl url) {
        Headers.Builder headers = new Headers.Builder().add("User-Agent", settings.userAgent());
        if (settings.url().sameOrigin(url)) {
            // A validator goes back exactly as it came, ASCII or not.
            request.headers().forEach(headers::addUnsafeNonAscii);
        }
        if (!url.isHttps()) {
            settings.proxies()
                    .authorization(url)
                    .ifPresent(value -> headers.set(HttpClients.PROXY_AUTHORIZATION, value));
        }
        Request.Builder wire = new Request.Builder().url(url).headers(headers.build());
        String json = request.json();
        return (json == null ? (request.head() ? wire.head() : wire.get()) : wire.post(new OneShotJson(json))).build();
    }

    private static Outcome redirected(Outcome.Answered answer, @Nullable HttpUrl moved, String why) {
        String address = moved == null ? Text.quoted(answer.header("location")) : address(moved);
        return new Outcome.Unusable(answer.status(), "a redirect to " + address + ", " + why);
    }

    /** A file on another origin that cannot be had counts as a 502: it exists, and what it says is unknown. */
    private static Outcome unreachable(String why) {
        return new Outcome.Unusable(502, why);
    }

    private static String address(HttpUrl url) {
        return Text.printable(
                url.newBuilder().username("").password("").query(null).toString(), 200);
    }
}
