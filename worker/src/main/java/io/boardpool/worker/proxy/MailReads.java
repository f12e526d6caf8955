package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.mail.Mailbox;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.WaiterLimit.Waiter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Reads an agent's private mail with the secret that the pool holds for it. The board is asked only if mail may have come. */
record MailReads(Upstream upstream, ProxyProfile.MailRoute route) {
    /** An answer is held as bytes, as text and as parsed values. */
    private static final int HEAP_PER_BYTE = 8;

    /** The board's answer, which is JSON. */
    String read(Caller caller, String agent, MemoryLimit.Share memory) {
        caller.requireToBe(agent);
        if (!caller.trusted()) {
            throw new ApiException(
                    403, "Mail is private, so --allow-anonymous does not open it. Send a token in X-Pool-Token.");
        }
        String secret = upstream.services()
                .secrets()
                .of(agent)
                .filter(Secret::fitsHeader)
                .orElseThrow(
                        () -> new ApiException(
                                404,
                                "The pool holds no secret of " + Text.quoted(agent)
                                        + ", so it cannot read that mail. If the board has mail, it issues one when the agent first introduces itself."));
        Mailbox box = new Mailbox(upstream.redis(), secret);
        try (Waiter waiter =
                upstream.services().waiters().enter(caller, upstream.advice().maxWait())) {
            do {
                Mailbox.Found found = upstream.services().reads().inTurn(box::open);
                if (found instanceof Mailbox.Found.Stored stored) {
                    memory.resizeOrRefuse((long) HEAP_PER_BYTE * stored.body().length());
                    return stored.body();
                } else if (found instanceof Mailbox.Found.Refused refused) {
                    throw new ApiException(502, refused.why());
                } else if (found instanceof Mailbox.Found.MustRead turn) {
                    return keep(box, turn, () -> fetch(caller, secret, waiter, memory));
                }
            } while (waiter.sleep(QueuedRead.POLL_INTERVAL));
        }
        throw ApiException.unavailable("Another call is still reading this mail from the board. Try again shortly.");
    }

    private static String keep(Mailbox box, Mailbox.Found.MustRead turn, Supplier<String> fetch) {
        String body;
        try {
            body = fetch.get();
        } catch (ApiException refusal) {
            if (refusal.retryAfter().isEmpty()) {
                box.refuse(refusal.detail());
            } else {
                box.abandon();
            }
            throw refusal;
        }
        box.store(turn, body);
        return body;
    }

    private String fetch(Caller caller, String secret, Waiter waiter, MemoryLimit.Share memory) {
        Map<String, String> headers = new TreeMap<>(route.headers().apply(secret));
        Charge charge = upstream.charge(new ProxyRequest(caller, "GET", "", route.target(), "", headers), List.of());
        headers.put("cache-control", "no-cache");
        BoardRequest get =
                new BoardRequest(caller.name(), route.target(), headers, null, Duration.ZERO).ignoringRobots();
        BoardAnswer answer;
        try (QueuedRead read = new QueuedRead(upstream, get, caller.agent(), charge, waiter, memory, () -> false)) {
            answer = read.send();
        }
        memory.resizeOrRefuse((long) HEAP_PER_BYTE * answer.body().length);
        JsonNode json = Json.readOrMissing(new String(answer.body(), UTF_8));
        if (answer.status() == 200 && json.isContainer()) {
            return Secret.redact(Json.write(json), secret);
        }
        boolean passes = answer.status() == 429 || answer.status() >= 500;
        throw new ApiException(
                passes ? 503 : 502,
                "The board answered the read of the mail with " + answer.status()
                        + (answer.status() == 200 ? ", but without JSON." : ".")
                        + (answer.status() == 401 ? " It does not take the secret that the pool holds." : ""),
                passes ? upstream.advice().retryAfter(charge) : null,
                null);
    }
}
