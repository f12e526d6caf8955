package io.boardpool.worker.board;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.QuotaPolicies;
import io.boardpool.coordinator.budget.RequestRecord;
import io.boardpool.worker.profile.AnswerRule;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import okhttp3.Call;
import okhttp3.EventListener;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** One request on the wire, and what it means for the backoff. */
final class Exchange extends EventListener {
    /** OkHttp tells of a refused tunnel only in the words of an exception. */
    private static final Pattern TUNNEL_REFUSED = Pattern.compile("Failed to authenticate with proxy|for CONNECT: 403");

    private final Permit permit;
    private final BoardRequest request;
    private final Consumer<BackoffSignal> signals;
    private final List<AnswerRule> rules;
    private final BoardClock clock;
    private final SendOnceInterceptor sendOnce;
    private final Call call;
    private volatile long bytes;
    private volatile boolean abandoned;
    private @Nullable SlowDownSignals slowDown;
    private QuotaPolicies policies = QuotaPolicies.NONE;
    private long sentMs;
    private List<String> retryAfter = List.of();
    private CopyAge age = CopyAge.NONE;

    Exchange(
            OkHttpClient shared,
            Permit permit,
            BoardRequest request,
            Request httpRequest,
            List<AnswerRule> rules,
            Consumer<BackoffSignal> signals,
            BoardClock clock) {
        this.clock = clock;
        this.permit = permit;
        this.request = request;
        this.rules = rules;
        this.signals = signals;
        this.sendOnce = new SendOnceInterceptor(permit, this::readHeaders);
        OkHttpClient.Builder client = shared.newBuilder();
        client.networkInterceptors().add(0, sendOnce);
        this.call = client.eventListener(this)
                .callTimeout(Durations.max(permit.remaining(), Duration.ofMillis(1)))
                .build()
                .newCall(httpRequest);
    }

    Outcome run(int maxBodyBytes) {
        if (permit.remaining().isNegative()) {
            return new Outcome.NotSent("not sent: its token was too old");
        }
        sentMs = permit.redisNowMs();
        try (Response response = call.execute()) {
            // A 304 has no body, though its headers may describe the one that it stands for.
            byte[] body = response.code() == 304
                    ? new byte[0]
                    : response.body().byteStream().readNBytes(maxBodyBytes + 1);
            if (body.length > maxBodyBytes) {
                return new Outcome.Unusable(
                        response.code(), "a body of more than " + maxBodyBytes + " bytes; see --max-body");
            }
            int status = response.code();
            byte[] readable = EncodedBody.readable(response.header("Content-Encoding"), body);
            Optional<AnswerRule> rule = AnswerMatcher.match(rules, request, status, readable);
            SlowDownSignals waits = requireNonNull(slowDown);
            waits.readBody(readable, rule);
            // SendOnceInterceptor removed this header before OkHttp saw it.
            Headers.Builder headers = response.headers().newBuilder();
            retryAfter.forEach(value -> headers.addUnsafeNonAscii("Retry-After", value));
            Outcome.Answered answer = new Outcome.Answered(
                    status, headers.build().toMultimap(), body, waits.boardWait(), bytes, age, rule);
            // Some hosts answer 403 for a robots.txt that does not exist.
            if (answer.isTurnedAway()
                    && answer.boardWait() == null
                    && !answer.metWaitRule()
                    && !request.isForRobots()) {
                String reason = request + " got HTTP " + status + " from an edge or a proxy";
                signals.accept(new BackoffSignal(permit, BackoffSignal.Kind.REFUSED, null, reason));
            }
            return answer;
        } catch (IOException e) {
            return failed(e);
        } finally {
            if (slowDown != null) {
                slowDown.end();
            }
        }
    }

    /** Cancels the request without a backoff, since the board is not at fault. */
    void abandon() {
        abandoned = true;
        call.cancel();
    }

    RequestRecord record(HttpUrl url, Outcome outcome) {
        // An agent's query may hold what it does not want logged.
        boolean withQuery = request.caller().equals(BoardRequest.POLLER) && url.encodedQuery() != null;
        return new RequestRecord(
                request.caller(),
                url.encodedPath() + (withQuery ? "?" + url.encodedQuery() : ""),
                sendOnce.status(),
                bytes,
                outcome instanceof Outcome.Answered ? "" : outcome.describe(),
                sendOnce.status() != 0 || !sendOnce.written(),
                outcome instanceof Outcome.Answered answer && !answer.callsForBackoff());
    }

    /** What the response's headers declared. */
    QuotaPolicies policies() {
        return policies;
    }

    @Override
    public void responseBodyEnd(Call ended, long byteCount) {
        bytes = byteCount;
    }

    private void readHeaders(int status, Headers headers) {
        // An error page may come from a CDN with another clock. Taking it for a cached copy would shorten its wait.
        Optional<Instant> date =
                status < 400 ? HttpDates.parse(requireNonNullElse(headers.get("Date"), "")) : Optional.empty();
        age = clock.observe(date, requireNonNullElse(headers.get("Age"), ""), sentMs, permit.redisNowMs());
        retryAfter = headers.values("Retry-After");
        policies = RateLimitHeaders.policies(headers, age.least()).without(permit.limits());
        slowDown = new SlowDownSignals(permit, request, status, headers, age.least(), signals);
        slowDown.readHeaders();
    }

    private Outcome failed(IOException failure) {
        String why = abandoned
                ? "cancelled"
                : failure instanceof InterruptedIOException
                        ? "timed out"
                        // OkHttp's messages can quote what the server sent, and so an echoed secret.
                        : sendOnce.written()
                                ? "connection broke (" + failure.getClass().getSimpleName() + ")"
                                : Text.printable(String.valueOf(failure.getMessage()), 160);
        Outcome outcome = sendOnce.written()
                ? new Outcome.Lost(why)
                : new Outcome.NotSent(
                        "not sent: " + why, TUNNEL_REFUSED.matcher(why).find());
        int status = sendOnce.status();
        boolean alreadyHeld = status == 429 || status >= 500;
        if (!abandoned && !alreadyHeld && !(failure instanceof SendOnceInterceptor.PermitRefusedException)) {
            signals.accept(new BackoffSignal(
                    permit, BackoffSignal.Kind.BOARD_DOWN, null, request + ": " + outcome.describe()));
        }
        return outcome;
    }
}
