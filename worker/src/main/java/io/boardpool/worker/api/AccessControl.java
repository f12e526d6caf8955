package io.boardpool.worker.api;

import static io.boardpool.worker.api.Requests.header;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.api.Access.Role;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.proxy.Credentials;
import io.boardpool.worker.service.ApiException;
import io.javalin.http.Context;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds out who calls. Refuses callers without a token, and web pages, since a browser lets them call any address. */
record AccessControl(Supplier<HttpSettings> current) {
    private static final Pattern PROXY = Pattern.compile("(/v1/boards/[^/]+/proxy)(/.*|)");
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)(localhost\\.?|127(\\.[0-9]{1,3}){3}|\\[::1])(:[0-9]+)?");
    private static final String PAGE = "/";
    static final Set<String> PROBES = Set.of("/livez", "/readyz");

    /**
     * For every request, before it is routed. {@code board} is the one in the path, if the worker serves it. A request for
     * any other gets no further than a refusal.
     */
    void check(Context context, Optional<ServedBoard> board) {
        String path = context.path();
        if (PROBES.contains(path)) {
            Access.as(Role.REFUSED, current).attachTo(context);
            return;
        }
        Matcher proxied = PROXY.matcher(path);
        boolean proxy = proxied.matches();
        if (!BoardUrl.isPlainPath(proxy ? proxied.group(1) : path)
                || (proxy && board.isPresent() && !board.get().proxy().profile().takesPath(proxied.group(2)))) {
            throw new ApiException(400, "The path holds '..', '//' or an encoded separator, which no route has.");
        }
        HttpSettings settings = current.get();
        Access access = identify(context, settings, proxy);
        access.attachTo(context);
        checkBrowser(context, settings, access.hasToken());
        if (access.role == Role.REFUSED && !isForPage(context)) {
            throw new ApiException(
                    401,
                    (settings.agents().isEmpty() ? "Send the pool's token" : "Send your agent's token or the pool's")
                            + " in X-Pool-Token" + (proxy ? "." : ", or as a bearer token."));
        }
    }

    /** For a request that has reached its route. */
    void check(Context context, HttpRoute route) {
        Access access = Access.of(context);
        if (route.path().equals(PAGE) && (access.role == Role.REFUSED || access.isAgent())) {
            askToSignIn(context);
        } else if (access.isAgent() && !route.audience().admitsAgents()) {
            throw new ApiException(
                    403, "This route needs the pool's token, and not that of " + Text.quoted(access.agent()) + ".");
        } else if (route.audience().needsToken()) {
            requireToken(context);
            refuseOtherReferer(context);
        }
    }

    private static boolean isForPage(Context context) {
        return context.path().equals(PAGE) && context.method().name().equals("GET");
    }

    /** The page holds no data, and has a form for the token. A Basic challenge would cover that with the browser's prompt. */
    private static void askToSignIn(Context context) {
        boolean browser = header(context, "Accept").contains("text/html");
        context.status(401).header("WWW-Authenticate", (browser ? "Bearer" : "Basic") + " realm=\"boardpool\"");
    }

    private static void requireToken(Context context) {
        if (!Access.poolHasToken(context)) {
            throw new ApiException(
                    403,
                    "This needs the pool's token, and the worker has none. Start it with --api-token-file, or use the"
                            + " command line.");
        }
        if (!Access.of(context).hasToken()) {
            throw new ApiException(401, "--allow-anonymous does not open this. Send the pool's token in X-Pool-Token.");
        }
    }

    private Access identify(Context context, HttpSettings settings, boolean proxy) {
        String authorization = proxy ? "" : tokenIn(header(context, "Authorization"));
        for (String offered : List.of(header(context, "X-Pool-Token"), authorization)) {
            if (!offered.isEmpty()
                    && MessageDigest.isEqual(
                            offered.getBytes(UTF_8), settings.token().getBytes(UTF_8))) {
                return Access.ofOperator(offered, current);
            }
            Optional<AgentTokens.Grant> grant = settings.agents().grantOf(offered);
            if (grant.isPresent()) {
                return Access.ofAgent(grant.get(), offered, current);
            }
        }
        boolean open = settings.token().isEmpty()
                || settings.anonymous() == HttpSettings.Anonymous.ALL
                || (proxy && settings.anonymous() == HttpSettings.Anonymous.PROXY);
        return Access.as(open ? Role.ANONYMOUS : Role.REFUSED, current);
    }

    /** The password of Basic credentials, or else what follows the scheme. */
    private static String tokenIn(String authorization) {
        String[] parts = authorization.strip().split(" +", 2);
        return parts.length == 2 && parts[0].equalsIgnoreCase("Basic")
                ? Credentials.basicPair(authorization).reduce("", (user, password) -> password)
                : parts[parts.length - 1];
    }

    private static void checkBrowser(Context context, HttpSettings settings, boolean trusted) {
        String host = header(context, "Host");
        boolean local = LOOPBACK.matcher(host).matches()
                || host.replaceFirst(":[0-9]+$", "")
                        .equalsIgnoreCase(settings.address().getHostString());
        // DNS rebinding: a page can point its own name at this machine to be of the same origin, but Host then shows
        // that name.
        if (!trusted && !local && settings.isLoopback()) {
            throw new ApiException(403, "The Host header must name this machine, such as localhost or 127.0.0.1.");
        }
        String origin = header(context, "Origin");
        boolean ownOrigin = origin.replaceFirst("^https?://", "").equalsIgnoreCase(host) && (trusted || local);
        boolean otherSite = header(context, "Sec-Fetch-Site").matches("cross-site|same-site")
                && !context.path().equals(PAGE);
        if ((!origin.isEmpty() && !ownOrigin) || otherSite) {
            throw fromAnotherSite();
        }
    }

    /** A browser adds Basic credentials to another site's form by itself, and an old one sends that without an Origin. */
    private static void refuseOtherReferer(Context context) {
        String referer = header(context, "Referer");
        if (!referer.isEmpty()
                && !referer.replaceFirst("^https?://([^/]*).*", "$1").equalsIgnoreCase(header(context, "Host"))) {
            throw fromAnotherSite();
        }
    }

    private static ApiException fromAnotherSite() {
        return new ApiException(
                403, "Web pages may not call the pool. Send the request from a program, without an Origin.");
    }
}
