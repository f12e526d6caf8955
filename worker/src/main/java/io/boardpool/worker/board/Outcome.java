package io.boardpool.worker.board;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one exchange with the board ended. */
public sealed interface Outcome {

    /** A few words for a log or a status. They hold nothing of the body. */
    String describe();

    /**
     * A whole response, of any status.
     *
     * @param headers by lower-case name, each with all of its values
     * @param boardWait how long the board asked us to wait, if it did
     * @param wireBytes the body's size before decompression
     */
    @SuppressWarnings("ArrayRecordComponent") // A body can be 64 MiB: it is handed on, never copied or compared.
    record Answered(
            int status,
            Map<String, List<String>> headers,
            byte[] body,
            @Nullable Duration boardWait,
            long wireBytes) implements Outcome {

        /** The first value, or the empty string. */
        public String header(String name) {
            return headers.getOrDefault(name, List.of("")).get(0);
        }

        /** The body, without a byte order mark. */
        public String text() {
            return new String(body, UTF_8).replaceFirst("^\uFEFF", "");
        }

        /** The board's clock when it answered, to the second. */
        public Optional<Instant> date() {
            return HttpDates.parse(header("date"));
        }

        /** True for a 429 or a 5xx, which say nothing about the route itself. */
        public boolean isSetback() {
            return status == 429 || status >= 500;
        }

        @Override
        public String describe() {
            return "HTTP " + status;
        }
    }

    /** Nothing was written, so the board cannot have acted. */
    record NotSent(String describe) implements Outcome {}

    /** The request may have arrived, but no whole response came back. */
    record Lost(String describe) implements Outcome {}

    /** The board answered with something that the pool will not take: a redirect elsewhere, or too large a body. */
    record Unusable(int status, String describe) implements Outcome {}
}
