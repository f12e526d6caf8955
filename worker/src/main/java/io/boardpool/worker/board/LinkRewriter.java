package io.boardpool.worker.board;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/**
 * Rewrites the links of one answer for a client that knows the board by another address.
 *
 * @param target the path and query below the board's URL that the answer came from
 * @param address what the client has in place of the board's URL
 */
public record LinkRewriter(BoardUrl board, String target, String address) {
    private static final Pattern ABSOLUTE = Pattern.compile("(?i)https?://");

    /** A link that leaves the board's URL comes back absolute, or the client would look for it at {@code address}. */
    public String rewrite(String link) {
        // The expressions of a URI template must not be escaped.
        int end = link.contains("{") ? link.indexOf('{') : link.length();
        HttpUrl url = HttpUrl.get(board + target).resolve(link.substring(0, end));
        if (url == null) {
            return link;
        }
        String base = board.path().replaceAll("/+$", "");
        if (!board.sameOrigin(url) || !(url.encodedPath() + "/").startsWith(base + "/")) {
            return ABSOLUTE.matcher(link).lookingAt() ? link : url + link.substring(end);
        }
        String query = url.encodedQuery() == null ? "" : "?" + url.encodedQuery();
        String fragment = requireNonNullElse(url.encodedFragment(), "");
        return address
                + url.encodedPath().substring(base.length())
                + query
                + (fragment.isEmpty() ? "" : "#" + fragment)
                + link.substring(end);
    }
}
