package io.boardpool.worker.board;

import io.boardpool.common.internal.Text;
import java.util.Optional;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/** The board's base URL. All routes lie below it. */
public final class BoardUrl {
    private static final Pattern NOT_PLAIN = Pattern.compile(
            "//|[\\s\\\\?#]|/(\\.|%2e){1,2}(/|;|$)|%(?![0-9a-f]{2})|%(2f|5c|25|[01])", Pattern.CASE_INSENSITIVE);

    private final HttpUrl base;

    private BoardUrl(HttpUrl base) {
        this.base = base;
    }

    /**
     * Reads a URL.
     *
     * @throws IllegalArgumentException with a message that can follow "--board is "
     */
    public static BoardUrl parse(String text) {
        if (text.contains("@") || text.contains("?") || text.contains("#")) {
            throw new IllegalArgumentException(
                    "a URL with a user, a query or a fragment. Give the board's base URL alone.");
        }
        HttpUrl url = HttpUrl.parse(text);
        if (url == null) {
            throw new IllegalArgumentException(
                    Text.quoted(text) + ", which is not an HTTP URL. Write it like https://board.example.");
        }

        return new BoardUrl(url);
    }

    /** Whether a path stays below the board's URL however a client, a proxy or the board decodes it. */
    public static boolean isPlainPath(String path) {
        if (path.length() > 1024 || !path.startsWith("/") || !path.equals(Text.escaped(path))) {
            return false;
        }
        return !NOT_PLAIN.matcher(path).find();
    }

    /** The address of a route, given as a path with an optional query. */
    HttpUrl resolve(String target) {
        if (!target.startsWith("/")) {
            throw new IllegalArgumentException("A route starts with a slash: " + Text.quoted(target));
        }
        // robots.txt belongs to the origin, wherever below it the board lives.
        return target.equals("/robots.txt")
                ? base.newBuilder().encodedPath(target).build()
                : HttpUrl.get(this + target);
    }

    /**
     * The target for a link in the answer to {@code from}. Empty unless it lies below the board's URL. A link to the same
     * path under another origin gives only its query, as when a board behind a proxy names an address of its own.
     */
    public Optional<String> follow(String from, String link) {
        HttpUrl asked = resolve(from);
        HttpUrl next = asked.resolve(link);
        String prefix = base.encodedPath().replaceAll("/+$", "");
        if (next == null
                || !next.encodedPath().startsWith(prefix + "/")
                || !(sameOrigin(next) || next.encodedPath().equals(asked.encodedPath()))) {
            return Optional.empty();
        }
        return Optional.of(next.encodedPath().substring(prefix.length())
                + (next.encodedQuery() == null ? "" : "?" + next.encodedQuery()));
    }

    public String path() {
        return base.encodedPath();
    }

    boolean sameOrigin(HttpUrl other) {
        return base.scheme().equals(other.scheme()) && base.host().equals(other.host()) && base.port() == other.port();
    }

    /** One spelling for one board: lower-case host, no default port, no slash at the end. */
    @Override
    public String toString() {
        return base.toString().replaceAll("/+$", "");
    }
}
