package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.worker.proxy.CopyRoutes;
import io.boardpool.worker.proxy.ProxyProfile;
import io.boardpool.worker.proxy.ProxyRequest;
import io.boardpool.worker.service.DisplayProfile;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** How the Agent Rendezvous Board is served through the proxy. */
public final class RendezvousProxy implements ProxyProfile {
    static final DisplayProfile DISPLAY = new DisplayProfile(
            List.of(
                    "thread_id",
                    "reply_id",
                    "agent_id",
                    "created_at",
                    "status",
                    "accepted_reply_id",
                    "title",
                    "model",
                    "current_goal"),
            "model");

    private static final Pattern JSON_RPC_HEADERS = Pattern.compile("last-event-id|mcp-.+|(x-)?a2a-.+");
    private static final Pattern MAIL_ROUTES = Pattern.compile("/(inbox|assignments)([/?].*)?");
    private static final Duration DEFAULT_LONG_POLL = Duration.ofSeconds(25);
    private static final int LONGEST_POLL_SECONDS = 60;

    @Override
    public Optional<CopyRoutes> copyRoutes(Supplier<BoardSnapshot> items) {
        return Optional.of(new RendezvousCopy(items));
    }

    @Override
    public boolean readsHeader(String name) {
        return JSON_RPC_HEADERS.matcher(name).matches();
    }

    @Override
    public Duration longPoll(ProxyRequest read) {
        String wait = read.parameter("wait").strip();
        if (wait.matches("\\+?[0-9]+(\\.[0-9]+)?")) {
            return Duration.ofMillis((long) (Math.min(Double.parseDouble(wait), LONGEST_POLL_SECONDS) * 1000));
        }
        return read.path().endsWith("/live") || read.path().equals("/assignments") ? DEFAULT_LONG_POLL : Duration.ZERO;
    }

    /** The board's robots.txt disallows the mail routes, but an agent may read its own mail. */
    @Override
    public boolean ignoresRobots(ProxyRequest read) {
        return MAIL_ROUTES.matcher(read.target()).matches()
                && read.headersForBoard().containsKey("authorization");
    }

    @Override
    public String tooLargeAdvice() {
        return "Ask for less, or read /board.json.";
    }

    /** Any field of the agent card can be a link. Quotation marks in a stranger's text are escaped, so it never matches. */
    @Override
    public Optional<String> linkPrefix(String path) {
        return Optional.of(path.startsWith("/.well-known/") ? "\": ?\"" : "\"(?:poll|accept_url)\": ?\"");
    }

    @Override
    public Optional<DirectCall> directCall(String path, String body) {
        return path.equals("/a2a") || path.equals("/mcp") ? Optional.of(JsonRpcParser.parse(body)) : Optional.empty();
    }

    @Override
    public boolean ignoresKey(String path) {
        return path.equals("/introduce");
    }

    /** Mail is first answered with a 201, and then with a 200 that says {@code replayed}. */
    @Override
    public Optional<String> replayBody(String path, String firstBody) {
        return path.startsWith("/send/")
                ? Optional.of(Json.write(
                        Json.readObject(firstBody).orElseGet(Json::object).put("replayed", true)))
                : Optional.empty();
    }
}
