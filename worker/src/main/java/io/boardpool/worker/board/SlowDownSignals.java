package io.boardpool.worker.board;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.backoff.BackoffSignal.Kind;
import io.boardpool.coordinator.backoff.RefusalClues;
import io.boardpool.coordinator.backoff.Scope;
import io.boardpool.coordinator.budget.LimitRule;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.worker.profile.AnswerRule;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import okhttp3.Headers;
import org.jspecify.annotations.Nullable;

/** The reasons to slow down that one response gives: first those of its headers, then those of its body. */
final class SlowDownSignals {
    /** A board that counts a wait in minutes speaks of a window at least this long. */
    private static final Duration MINUTES = Duration.ofMinutes(2);

    private final Permit permit;
    private final BoardRequest request;
    private final int status;
    private final Headers headers;
    private final RetryAfterParser waits;
    private final Consumer<BackoffSignal> signals;
    private @Nullable Duration wait;
    private Duration leastWindow = Duration.ZERO;
    private boolean awaitsBody;

    SlowDownSignals(
            Permit permit,
            BoardRequest request,
            int status,
            Headers headers,
            Duration age,
            Consumer<BackoffSignal> signals) {
        this.permit = permit;
        this.request = request;
        this.status = status;
        this.headers = headers;
        this.waits = new RetryAfterParser(headers, Instant.now(), age);
        this.signals = signals;
    }

    /** The wait that the board or a rule has asked for so far. */
    @Nullable
    Duration boardWait() {
        return wait;
    }

    void readHeaders() {
        wait = waits.inHeaders(status).orElse(null);
        leastWindow = requireNonNullElse(wait, Duration.ZERO);
        if (status >= 500) {
            signals.accept(new BackoffSignal(permit, Kind.BOARD_DOWN, wait, reason()));
        } else if (wait != null) {
            signal(status == 429 || status == 403 ? Kind.REFUSED : Kind.WAIT_REQUESTED);
        } else if (status == 429 && permit.limits().stream().anyMatch(LimitRule::isNarrow)) {
            // A hold cannot be taken back, and the body may show that a narrower one is enough.
            awaitsBody = true;
        } else if (status == 429) {
            signal(Kind.REFUSED);
        }
        waits.exhausted(status).forEach(this::signalExhausted);
    }

    void readBody(byte[] body, Optional<AnswerRule> rule) {
        Optional<AnswerRule> waitRule = rule.filter(met -> met.then() == AnswerRule.Then.WAIT);
        if (status != 429 && status != 403 && waitRule.isEmpty()) {
            return;
        }
        Duration inHeaders = requireNonNullElse(wait, Duration.ZERO);
        Duration own = Durations.max(inHeaders, waits.inBody(body).orElse(Duration.ZERO));
        Duration longest = Durations.max(own, waitRule.map(AnswerRule::atLeast).orElse(Duration.ZERO));
        if (awaitsBody || waitRule.isPresent() || longest.compareTo(inHeaders) > 0) {
            wait = longest.isZero() ? null : longest;
            leastWindow = waits.countsInMinutes(body) ? Durations.max(own, MINUTES) : own;
            signal(Kind.REFUSED);
        }
    }

    /** Call last, also if the body never came. */
    void end() {
        if (awaitsBody) {
            signal(Kind.REFUSED);
        }
    }

    private void signal(Kind kind) {
        awaitsBody = false;
        signals.accept(new BackoffSignal(permit, kind, wait, reason(), List.of(), scopes(leastWindow)));
    }

    /** An IETF quota may count both methods, unless it is that of one kind of write. */
    private void signalExhausted(RetryAfterParser.Exhausted quota) {
        List<Scope> scopes = scopes(quota.rest()).stream()
                .flatMap(scope -> scope.write().isEmpty()
                        ? Stream.of(Method.values()).map(method -> new Scope(LimitRule.kindOf(method), scope.account()))
                        : Stream.of(scope))
                .distinct()
                .toList();
        String reason = request + " met a quota that is used up for " + Durations.format(quota.rest());
        signals.accept(new BackoffSignal(permit, Kind.EXHAUSTED, quota.rest(), reason, quota.policies(), scopes));
    }

    /** An edge knows neither accounts nor kinds of write, so its refusal holds the whole method too. */
    private List<Scope> scopes(Duration window) {
        List<Scope> scopes = new RefusalClues(
                        window, RateLimitHeaders.sizes(headers, true), RateLimitHeaders.sizes(headers, false))
                .scopesFor(permit);
        boolean fromEdge = status >= 400
                && (headers.get("cf-mitigated") != null
                        || requireNonNullElse(headers.get("Content-Type"), "").contains("html"));
        Scope method = Scope.of(permit.method());
        return fromEdge
                ? Stream.concat(Stream.of(method), scopes.stream().filter(scope -> !method.covers(scope)))
                        .toList()
                : scopes;
    }

    private String reason() {
        return request + " got HTTP " + status + (wait == null ? "" : ", asking for " + Durations.format(wait));
    }
}
