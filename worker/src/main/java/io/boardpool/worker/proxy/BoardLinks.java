package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.board.LinkRewriter;
import io.netty.util.AsciiString;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Points the addresses that the board gives for a client's next request at the proxy. A client that followed them to the
 * board would leave the budget.
 */
final class BoardLinks {
    private static final List<String> LINK_HEADERS = List.of("link", "location", "content-location");
    private static final Pattern QUOTED_OR_LINK = Pattern.compile("\"[^\"]*\"|<([^>]*)>");

    private final ProxyProfile profile;
    private final BoardUrl board;
    private final String address;
    private final Pattern inHeader;
    private final Map<String, Pattern> inBodyByPrefix = new ConcurrentHashMap<>();

    BoardLinks(ProxyProfile profile, BoardUrl board) {
        this.profile = profile;
        this.board = board;
        address = "(?<address>" + Pattern.quote(board.toString()) + ")(?=[/?\">]|$)";
        inHeader = Pattern.compile("(?<=^|<)" + address);
    }

    ProxyAnswer rewrite(BoardAnswer answer, ProxyRequest request) {
        Map<String, List<String>> headers = new HashMap<>(answer.headers());
        for (String name : LINK_HEADERS) {
            headers.computeIfPresent(
                    name,
                    (unused, values) -> values.stream()
                            .map(value -> rewriteHeader(name, value, request))
                            .toList());
        }
        Optional<String> prefix = answer.isJson() ? profile.linkPrefix(request.path()) : Optional.empty();
        if (prefix.isEmpty()) {
            return new ProxyAnswer(answer.status(), headers, out -> out.write(answer.body()));
        }
        Pattern link = inBodyByPrefix.computeIfAbsent(prefix.get(), before -> Pattern.compile(before + address));
        return new ProxyAnswer(answer.status(), headers, out -> write(answer.body(), link, request.base(), out));
    }

    private String rewriteHeader(String name, String value, ProxyRequest request) {
        if (!profile.isVerbatim()) {
            return inHeader.matcher(value).replaceAll(Matcher.quoteReplacement(request.base()));
        }
        LinkRewriter links = new LinkRewriter(board, request.target(), request.base());
        if (!name.equals("link")) {
            return links.rewrite(value);
        }
        return QUOTED_OR_LINK
                .matcher(value)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) == null ? found.group() : "<" + links.rewrite(found.group(1)) + ">"));
    }

    private static void write(byte[] body, Pattern link, String base, OutputStream out) throws IOException {
        // A view with one character for each byte, so that the body is not copied.
        Matcher found = link.matcher(new AsciiString(body, false));
        int written = 0;
        while (found.find()) {
            out.write(body, written, found.start("address") - written);
            out.write(base.getBytes(UTF_8));
            written = found.end("address");
        }
        out.write(body, written, body.length - written);
    }
}
