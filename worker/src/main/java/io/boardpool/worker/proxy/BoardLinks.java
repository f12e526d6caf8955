package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.worker.board.BoardUrl;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Points the addresses that the board gives for a client's next request at the proxy. A client that followed them to the
 * board would leave the budget.
 */
final class BoardLinks {
    private static final List<String> LINK_HEADERS = List.of("link", "location", "content-location");

    private final Pattern inHeader;
    private final Pattern inAnswer;
    private final Pattern inAgentCard;

    BoardLinks(BoardUrl board) {
        String address = "(" + Pattern.quote(board.toString()) + ")(?=[/?\">]|$)";
        inHeader = Pattern.compile("(?<=^|<)" + address);
        // Within a stranger's text every quotation mark is escaped, so this matches only a field.
        inAnswer = Pattern.compile("\"(?:poll|accept_url)\": ?\"" + address);
        inAgentCard = Pattern.compile("\": ?\"" + address);
    }

    ProxyAnswer throughProxy(BoardAnswer answer, ProxyRequest request) {
        Map<String, List<String>> headers = new HashMap<>(answer.headers());
        String replacement = Matcher.quoteReplacement(request.base());
        for (String name : LINK_HEADERS) {
            headers.computeIfPresent(
                    name,
                    (unused, values) -> values.stream()
                            .map(value -> inHeader.matcher(value).replaceAll(replacement))
                            .toList());
        }
        if (!answer.header("content-type").contains("json")) {
            return new BoardAnswer(answer.status(), headers, answer.body(), answer.madeAfterMs()).unchanged();
        }
        Pattern link = request.path().startsWith("/.well-known/") ? inAgentCard : inAnswer;
        return new ProxyAnswer(answer.status(), headers, out -> write(answer.body(), link, request.base(), out));
    }

    private static void write(byte[] body, Pattern link, String base, OutputStream out) throws IOException {
        Matcher found = link.matcher(new ByteChars(body));
        int written = 0;
        while (found.find()) {
            out.write(body, written, found.start(1) - written);
            out.write(base.getBytes(UTF_8));
            written = found.end(1);
        }
        out.write(body, written, body.length - written);
    }

    /** Lets a pattern search bytes without a copy of them. */
    private static final class ByteChars implements CharSequence {
        private final byte[] bytes;

        ByteChars(byte[] bytes) {
            this.bytes = bytes;
        }

        @Override
        public int length() {
            return bytes.length;
        }

        @Override
        public char charAt(int index) {
            return (char) (bytes[index] & 0xff);
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return new String(bytes, start, end - start, ISO_8859_1);
        }

        @Override
        public String toString() {
            return new String(bytes, ISO_8859_1);
        }
    }
}
