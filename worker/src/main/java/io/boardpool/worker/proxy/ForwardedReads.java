package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Rulebook;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.budget.Turn;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.sharing.SharedRead;
import io.boardpool.coordinator.sharing.SharedRead.Role;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.board.Robots;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.Refusal;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.service.WaitingRoom;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Sends an agent's GET to the board, in its turn, and shares the answer with all who asked the same. */
final class ForwardedReads {
    private static final Duration CACHE = Duration.ofSeconds(3);
    private static final Duration FOLLOW = Duration.ofMillis(50);
    private static final Duration LONGEST_POLL = Duration.ofSeconds(60);
    private static final int LARGEST_SHARED = 8 << 20;
    private static final Set<String> PASSED_BACK =
            Set.of("content-type", "etag", "last-modified", "link", "www-authenticate");

    private final Services services;
    private final Redis redis;
    private final Budget budget;
    private final Gateway gateway;
    private final RetryAdvice advice;

    ForwardedReads(Services services, Redis redis, Budget budget, Gateway gateway, RetryAdvice advice) {
        this.services = services;
        this.redis = redis;
        this.budget = budget;
        this.gateway = gateway;
        this.advice = advice;
    }

    ProxyAnswer get(ProxyRequest request) {
        Map<String, String> headers = new HashMap<>(
                Map.of("Accept", request.header("accept"), "Authorization", request.header("authorization")));
        headers.values().removeIf(value -> value.isEmpty() || value.equals("*/*"));
        BoardRequest wire =
                new BoardRequest(request.caller().name(), request.target(), headers, null, longPoll(request));
        checkRobots(wire);
        try (WaitingRoom.Seat seat = services.room().enter(request.caller(), advice.maxWait());
                Turn turn = budget.queue(request.caller().name())) {
            ProxyAnswer answer = headers.containsKey("Authorization")
                    ? send(awaitToken(turn, wire, seat).orElseThrow(() -> withdraw(turn)), wire, turn, seat)
                    : share(request.caller(), wire, turn, seat);
            boolean held = answer.status() == 429 || answer.status() == 503;
            return held
                    ? answer.with(
                            "retry-after",
                            advice.when(Method.GET).plusMillis(999).toSeconds())
                    : answer.unlessKnownTo(request);
        }
    }

    private ProxyAnswer share(Caller caller, BoardRequest wire, Turn turn, WaitingRoom.Seat seat) {
        SharedRead read = new SharedRead(redis, wire.target(), wire.headers().getOrDefault("Accept", ""));
        while (true) {
            Role role = read.join();
            if (role instanceof Role.Answered shared) {
                return Json.MAPPER
                        .readValue(shared.answer(), ProxyAnswer.class)
                        .with("age", shared.age().toSeconds());
            }
            if (role instanceof Role.Follower follower
                    && follower.sent()
                    && !services.room().isClosed()
                    && !caller.hungUp().getAsBoolean()) {
                // It is on the wire, so its own deadline bounds the wait.
                LockSupport.parkNanos(FOLLOW.toNanos());
                continue;
            }
            Duration pause = FOLLOW;
            if (role instanceof Role.Owner && !seat.remaining().isZero()) {
                Grant grant = turn.tryAcquire(wire.longPoll());
                if (grant instanceof Grant.Granted granted) {
                    return fly(read, granted.token(), wire, turn, seat);
                }
                pause = ((Grant.Denied) grant).retryIn();
            }
            if (!seat.rest(pause)) {
                read.abandon();
                throw withdraw(turn);
            }
        }
    }

    /** Leaves the queue first, or the caller would be counted among those ahead of it. */
    private Refusal withdraw(Turn turn) {
        turn.close();
        return advice.withdrawn(Method.GET, null);
    }

    private ProxyAnswer fly(SharedRead read, Token token, BoardRequest wire, Turn turn, WaitingRoom.Seat seat) {
        read.takeOff(token);
        ProxyAnswer answer;
        try {
            answer = send(token, wire, turn, seat);
        } catch (Refusal failed) {
            read.abandon();
            throw failed;
        }
        if (answer.body().length > LARGEST_SHARED) {
            read.abandon();
        } else {
            // A long poll's caller asks again at once, and must then wait at the board and not spin on the cache.
            boolean lasting = wire.longPoll().isZero() && (answer.status() == 200 || answer.status() == 404);
            read.land(token, Json.write(answer), lasting ? CACHE : null);
        }
        return answer;
    }

    private ProxyAnswer send(Token token, BoardRequest wire, Turn turn, WaitingRoom.Seat seat) {
        checkRobots(wire);
        Outcome outcome = gateway.send(token, wire, () -> awaitToken(turn, wire, seat));
        if (!(outcome instanceof Outcome.Answered answer)) {
            int status = services.room().isClosed() ? 503 : outcome instanceof Outcome.Lost ? 504 : 502;
            throw new Refusal(
                    status,
                    "The board gave no usable answer: " + outcome.describe() + ".",
                    advice.when(Method.GET),
                    null);
        }
        Map<String, String> headers = new HashMap<>();
        answer.headers().forEach((name, values) -> headers.put(name, values.get(0)));
        headers.keySet().retainAll(PASSED_BACK);
        return new ProxyAnswer(answer.status(), headers, answer.body());
    }

    private static Optional<Token> awaitToken(Turn turn, BoardRequest wire, WaitingRoom.Seat seat) {
        Grant grant = turn.tryAcquire(wire.longPoll());
        while (grant instanceof Grant.Denied denied) {
            if (!seat.rest(denied.retryIn())) {
                return Optional.empty();
            }
            grant = turn.tryAcquire(wire.longPoll());
        }
        return Optional.of(((Grant.Granted) grant).token());
    }

    /** Asked again once there is a token, since the leader may have read robots.txt meanwhile. */
    private void checkRobots(BoardRequest wire) {
        String text = new Rulebook(redis).robots();
        if (!gateway.robots().digest().equals(Digests.of(text))) {
            gateway.obey(new Robots(text));
        }
        if (!gateway.allows(wire.target())) {
            throw new Refusal(403, "The board's robots.txt disallows this path, so the pool does not fetch it.");
        }
    }

    private static Duration longPoll(ProxyRequest request) {
        String wait = request.parameter("wait");
        if (wait.matches("[0-9]{1,6}(\\.[0-9]+)?")) {
            return Durations.min(Duration.ofMillis((long) (Double.parseDouble(wait) * 1000)), LONGEST_POLL);
        }
        return request.path().endsWith("/live") ? Duration.ofSeconds(25) : Duration.ZERO;
    }
}
