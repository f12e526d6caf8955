package io.boardpool.worker.board;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.profile.AnswerRule;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** How one exchange with the board ended. */
public sealed interface Outcome {

    /** A few words for a log or a status. They hold nothing of the body. */
    String describe();

    /** A body as text, without a byte order mark. */
    static String textOf(byte[] body) {
        return new String(body, UTF_8).replaceFirst("^\uFEFF", "");
    }

    /**
     * A whole response, of any status.
     *
     * @param headers by lower-case name, each with all of its values
     * @param boardWait how long the board asked us to wait, if it did
     * @param wireBytes the body's size before decompression
     * @param rule the first of the profile's {@code answers} that it met
     */
    @SuppressWarnings("ArrayRecordComponent") // A body can be 64 MiB: it is handed on, never copied or compared.
    record Answered(
            int status,
            Map<String, List<String>> headers,
            byte[] body,
            @Nullable Duration boardWait,
            long wireBytes,
            CopyAge age,
            Optional<AnswerRule> rule)
            implements Outcome {

        /** An answer that met no rule. */
        public Answered(
                int status,
                Map<String, List<String>> headers,
                byte[] body,
                @Nullable Duration boardWait,
                long wireBytes,
                CopyAge age) {
            this(status, headers, body, boardWait, wireBytes, age, Optional.empty());
        }

        /** The first value, or the empty string. */
        public String header(String name) {
            return headers.getOrDefault(name, List.of("")).get(0);
        }

        public String text() {
            return textOf(EncodedBody.readable(header("content-encoding"), body));
        }

        /** The board's clock when it answered, to the second. */
        public Optional<Instant> date() {
            return HttpDates.parse(header("date"));
        }

        /** True for a 429, a 5xx and what stands for a 429, which say nothing about the route itself. */
        public boolean callsForBackoff() {
            return status == 429 || status >= 500 || isTurnedAway();
        }

        /** True for a 429, for a 403 that carries a wait, and for what a rule calls a wait. */
        public boolean asksToSlowDown() {
            return status == 429 || (status == 403 && boardWait != null) || metWaitRule();
        }

        /** True if the profile calls this answer a refusal with a wait, whatever its status. */
        public boolean metWaitRule() {
            return rule.filter(met -> met.then() == AnswerRule.Then.WAIT).isPresent();
        }

        /** True for a 403 that carries a wait, what a rule calls a wait, and a refusal by an edge or a proxy: the board did not act. */
        public boolean isTurnedAway() {
            boolean namesAWait = boardWait != null || !header("retry-after").isEmpty();
            return metWaitRule() || status == 407 || (status == 403 && (namesAWait || !comesFromTheApi()));
        }

        /** An API explains a refusal in JSON, or as a rule says. A HEAD's answer has only its content type. */
        private boolean comesFromTheApi() {
            if (!header("cf-mitigated").isEmpty()) {
                return false;
            }
            return rule.isPresent()
                    || (body.length == 0
                            ? header("content-type").contains("json")
                            : Json.readObject(text())
                                    .filter(json -> !json.isEmpty() && !isFromAwsGateway(json))
                                    .isPresent());
        }

        /** That edge refuses in JSON, with just these words. */
        private static boolean isFromAwsGateway(JsonNode json) {
            return json.size() == 1 && Json.text(json, "message").equals("Forbidden");
        }

        @Override
        public String describe() {
            return "HTTP " + status + (status < 400 && metWaitRule() ? " with a request to wait" : "");
        }
    }

    /**
     * Nothing was written, so the board cannot have acted.
     *
     * @param turnedAway whether a proxy refused the tunnel with a 403 or a 407
     */
    record NotSent(String describe, boolean turnedAway) implements Outcome {
        public NotSent(String describe) {
            this(describe, false);
        }
    }

    /** The request may have arrived, but no whole response came back. */
    record Lost(String describe) implements Outcome {}

    /** The board answered with something that the pool will not take: a redirect elsewhere, or too large a body. */
    record Unusable(int status, String describe) implements Outcome {}
}
