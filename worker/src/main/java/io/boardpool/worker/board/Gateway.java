package io.boardpool.worker.board;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.QuotaPolicies;
import io.boardpool.coordinator.budget.RequestRecord;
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
import okhttp3.Request;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends requests to the board, each with a permit, and reports each to the budget. Safe to share between threads. */
public final class Gateway {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final int MOST_HOPS = 5;

    private final GatewaySettings settings;
    private final Budget budget;
    private final Consumer<BackoffSignal> signals;
    private final Consumer<Permit> beforeSending;
    private final Set<Exchange> longPolls = ConcurrentHashMap.newKeySet();
    private final BoardHttpClient client;
    private final RequestCounters counters = new RequestCounters();
    private final BoardClock clock = new BoardClock();
    private volatile Robots robots = Robots.NONE;
    private volatile boolean stopping;

    /**
     * Neither listener may throw.
     *
     * @param signals is called with each reason to slow down
     * @param beforeSending is called with each permit, before its request is sent
     */
    public Gateway(
            BoardHttpClient client,
            GatewaySettings settings,
            Budget budget,
            Consumer<BackoffSignal> signals,
            Consumer<Permit> beforeSending) {
        this.beforeSending = beforeSending;
        this.settings = settings;
        this.budget = budget;
        this.signals = signals;
        this.client = client;
    }

    public Budget budget() {
        return budget;
    }

    public BoardUrl boardUrl() {
        return settings.url();
    }

    public RequestCounters counters() {
        return counters;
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

    /** Whether robots.txt lets us GET this. Ask before buying the permit. */
    public boolean allows(String target) {
        return robots.allows(settings.url().resolve(target));
    }

    public boolean allows(BoardRequest request) {
        return request.ignoresRobots() || robots.allows(urlOf(request));
    }

    /**
     * A request, with the redirects that it has followed so far. A GET follows redirects within the board's origin, and
     * for robots.txt to any over HTTPS. Each hop takes a permit of its own.
     */
    public final class Fetch {
        private final BoardRequest request;
        private final Consumer<Outcome> beforeReport;
        private HttpUrl url;
        private int hops;

        private Fetch(BoardRequest request, Consumer<Outcome> beforeReport) {
            this.request = request;
            this.beforeReport = beforeReport;
            this.url = urlOf(request);
        }

        public BoardRequest request() {
            return request;
        }

        /** Sends the next hop. Empty if the answer was a redirect, which the next call follows. */
        public Optional<Outcome> send(Permit permit) {
            Outcome outcome = exchange(permit, request, url, beforeReport);
            if (!request.verbatim()
                    && outcome instanceof Outcome.Answered answer
                    && REDIRECTS.contains(answer.status())) {
                return Optional.ofNullable(follow(answer));
            }
            boolean failed =
                    !(outcome instanceof Outcome.Answered whole) || whole.status() == 429 || whole.status() >= 500;
            return Optional.of(
                    failed && !settings.url().sameOrigin(url)
                            ? unreachable("a redirect to " + address(url) + ", then " + outcome.describe())
                            : outcome);
        }

        /** Moves on to the redirect's target and returns null, or returns why it is not followed. */
        private @Nullable Outcome follow(Outcome.Answered answer) {
            HttpUrl moved = answer.header("location").isEmpty() ? null : url.resolve(answer.header("location"));
            boolean elsewhere = moved != null && !settings.url().sameOrigin(moved);
            if (moved == null || request.method() != Method.GET || (elsewhere && !request.isForRobots())) {
                return redirected(answer, moved, "which is not followed. If the board has moved, change --board");
            }
            if (elsewhere && !moved.isHttps()) {
                return unreachable("a redirect to " + address(moved) + ", which is followed only over HTTPS");
            }
            if (!request.isForRobots() && !request.ignoresRobots() && !robots.allows(moved)) {
                return redirected(answer, moved, "which robots.txt disallows");
            }
            if (hops++ == MOST_HOPS) {
                return redirected(answer, moved, "after " + MOST_HOPS + " others");
            }
            url = moved;
            return null;
        }
    }

    /** Sends nothing yet. For a caller that must not wait for the permit of a redirect. */
    public Fetch prepare(BoardRequest request) {
        return new Fetch(request, outcome -> {});
    }

    /** Sends a request and its redirects. {@code hops} waits for the permit of each further hop, or gives up. */
    public Outcome send(Permit permit, BoardRequest request, Supplier<Optional<Permit>> hops) {
        Fetch fetch = prepare(request);
        Optional<Outcome> outcome = fetch.send(permit);
        while (outcome.isEmpty()) {
            outcome = hops.get()
                    .map(fetch::send)
                    .orElse(Optional.of(new Outcome.NotSent("no token to follow a redirect")));
        }
        return outcome.get();
    }

    /** Sends a post, which follows no redirect. {@code beforeReport} sees the outcome before Redis is told, which can take seconds. */
    public Outcome post(Permit permit, BoardRequest request, Consumer<Outcome> beforeReport) {
        return new Fetch(request, beforeReport).send(permit).orElseThrow();
    }

    /** Cancels the long polls, now and from now on. Other requests run to their end. */
    public void stopLongPolls() {
        stopping = true;
        longPolls.forEach(Exchange::abandon);
    }

    private Outcome exchange(Permit permit, BoardRequest request, HttpUrl url, Consumer<Outcome> beforeReport) {
        if (permit.method() != request.method()) {
            throw new IllegalArgumentException("A " + permit.method() + " token cannot buy " + request);
        }
        beforeSending.accept(permit);
        // A successful post's response may hold a secret. It must reach the disk before any call to Redis, which can
        // hang.
        List<BackoffSignal> deferred = new ArrayList<>();
        Consumer<BackoffSignal> listener = signal -> {
            if (request.method() == Method.POST && !signal.isFailure()) {
                deferred.add(signal);
            } else {
                signals.accept(signal);
            }
        };
        // Another origin's waits, policies and clock are not the board's.
        boolean toBoard = settings.url().sameOrigin(url);
        Exchange exchange = new Exchange(
                client.okHttp,
                permit,
                request,
                httpRequest(request, url),
                toBoard ? settings.answers().apply(permit.write()) : List.of(),
                toBoard ? listener : signal -> {},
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
        beforeReport.accept(outcome);
        deferred.forEach(signals);
        RequestRecord record = exchange.record(url, outcome);
        counters.count(request.method(), record.status());
        try {
            budget.adopt(request.method(), toBoard ? exchange.policies() : QuotaPolicies.NONE);
            budget.finish(permit, record);
        } catch (RedisUnavailableException e) {
            // An unreported permit only comes back later, so the caller still gets its outcome.
            LOG.debug("Could not report {}", request, e);
        }
        return outcome;
    }

    /** A caller's path stays below the board's URL, even if it is that of robots.txt. */
    private HttpUrl urlOf(BoardRequest request) {
        return request.verbatim()
                ? HttpUrl.get(settings.url() + request.target())
                : settings.url().resolve(request.target());
    }

    private Request httpRequest(BoardRequest request, HttpUrl url) {
        Headers.Builder headers = new Headers.Builder();
        if (settings.url().sameOrigin(url)) {
            // A validator goes back exactly as it came, ASCII or not.
            request.headers().forEach(headers::addUnsafeNonAscii);
        }
        if (headers.get("User-Agent") == null) {
            headers.add("User-Agent", settings.userAgent());
        }
        if (!url.isHttps()) {
            client.proxies
                    .authorization(url)
                    .ifPresent(value -> headers.set(BoardHttpClient.PROXY_AUTHORIZATION, value));
        }
        return new Request.Builder()
                .url(url)
                .headers(headers.build())
                .method(request.verb(), request.body())
                .build();
    }

    private static Outcome redirected(Outcome.Answered answer, @Nullable HttpUrl moved, String why) {
        String address = moved == null ? Text.quoted(answer.header("location")) : address(moved);
        return new Outcome.Unusable(answer.status(), "a redirect to " + address + ", " + why);
    }

    /** A failed fetch from another origin counts as a 502, so that the file is taken as unknown and not as missing. */
    private static Outcome unreachable(String why) {
        return new Outcome.Unusable(502, why);
    }

    private static String address(HttpUrl url) {
        return Text.printable(
                url.newBuilder().username("").password("").query(null).toString(), 200);
    }
}
