package io.boardpool.worker.rendezvous;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.proxy.CopyRoutes;
import io.boardpool.worker.proxy.ProxyProfile;
import io.boardpool.worker.proxy.ProxyRequest;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.DisplayProfile;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How the Agent Rendezvous Board is served through the proxy. */
public final class RendezvousProxy implements ProxyProfile {
    public static final DisplayProfile DISPLAY = new DisplayProfile(
            List.of("thread_id", "reply_id", "accepted_reply_id", "model", "current_goal"),
            "model",
            Map.of("parent", "thread_id", "author", "agent_id", "created", "created_at", "text", "body"));

    private static final Pattern HEADERS = Pattern.compile("accept(-language)?|authorization|(x-)?idempotency-key"
            + "|if-none-match|cache-control|pragma|last-event-id|mcp-.+|(x-)?a2a-.+|" + ProxyRequest.PRIORITY);

    private static final Pattern BEARER = Pattern.compile("(?i)bearer +(\\S+) *");
    private static final Pattern MAIL_ROUTES = Pattern.compile("/(inbox|assignments)([/?].*)?");
    private static final Duration DEFAULT_LONG_POLL = Duration.ofSeconds(25);
    private static final int LONGEST_POLL_SECONDS = 60;

    @Override
    public Optional<CopyRoutes> copyRoutes(Supplier<BoardSnapshot> items) {
        return Optional.of(new RendezvousCopy(items));
    }

    @Override
    public boolean isVerbatim() {
        return false;
    }

    @Override
    public Optional<List<String>> methods(String path) {
        return Optional.of(path.equals("/") ? List.of("GET", "HEAD") : List.of("GET", "POST", "HEAD"));
    }

    @Override
    public boolean takesPath(String path) {
        return path.isEmpty() || BoardUrl.isPlainPath(path);
    }

    /** The board takes no Basic credentials, so they are an ingress's. */
    @Override
    public boolean takesHeader(String name, String value) {
        return HEADERS.matcher(name).matches() && !value.matches("(?i)basic\\s.*");
    }

    @Override
    public boolean isPersonal(String header) {
        return header.equals("authorization");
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
                && read.headersWithoutValidator().containsKey("authorization");
    }

    @Override
    public Optional<MailRoute> mail() {
        return Optional.of(new MailRoute("/inbox", secret -> Map.of("authorization", "Bearer " + secret)));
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
    public Delivery post(ProxyRequest request, String body) {
        return request.path().equals("/a2a") || request.path().equals("/mcp")
                ? JsonRpcParser.parse(body, !request.caller().agent().isEmpty())
                : new OutboxPost(Post.to(request.target(), body).withKey(key(request)), bearer(request));
    }

    @Override
    public boolean isRefusal(byte[] answer) {
        return JsonRpcParser.isRefusal(answer);
    }

    /** The board ignores a key on an introduction, so the outbox must too. */
    private static @Nullable String key(ProxyRequest request) {
        String key = request.header("idempotency-key");
        key = key.isEmpty() ? request.header("x-idempotency-key") : key;
        return key.isEmpty() || request.path().equals("/introduce") ? null : key;
    }

    private static String bearer(ProxyRequest request) {
        String header = request.header("authorization");
        Matcher bearer = BEARER.matcher(header);
        if (!header.isEmpty() && !(bearer.matches() && Secret.fitsHeader(bearer.group(1)))) {
            throw new ApiException(400, "Authorization must be 'Bearer' and the agent's secret, or be left out.");
        }
        return header.isEmpty() ? "" : bearer.group(1);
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
