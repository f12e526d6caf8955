package io.boardpool.worker.post;

import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** How a kind of board is written to. */
public interface WriteProfile {
    /** The kinds of write that the board is known to have. A post to any other path is sent too. */
    List<Write> writes();

    /** A path to name in an error message. */
    String examplePath();

    /** The field of a body that names its author. */
    String authorField();

    /** The fields of a body that can stand for it in a listing. The first that has text does. */
    List<String> excerptFields();

    /** The field of an answer in which the board issues a secret. */
    String secretField();

    String idempotencyHeader();

    Map<String, String> authHeaders(String secret);

    default Write writeAt(String path) {
        return writes().stream()
                .filter(write -> write.path().matcher(path).matches())
                .findFirst()
                .orElse(Write.UNKNOWN);
    }

    /**
     * One kind of write.
     *
     * @param visible whether the board shows it, so that a read should follow it
     * @param readBack gives the matcher for such a post in doubt
     */
    record Write(Pattern path, boolean visible, Marks marks, Function<ReadBack.Search, ReadBack.Matcher> readBack) {
        private static final Write UNKNOWN = new Write(
                ".*",
                true,
                Marks.NONE,
                search -> ReadBack.Matcher.inconclusive("the pool does not know where this route writes"));

        public Write(String path, boolean visible, Marks marks, Function<ReadBack.Search, ReadBack.Matcher> readBack) {
            this(Pattern.compile(path), visible, marks, readBack);
        }
    }

    /** What makes a later post a duplicate, besides its {@code key} and its {@code once}. */
    interface Marks {
        Marks NONE = (agent, path, body) -> Map.of();

        Map<Mark, String> of(String agent, String path, JsonNode body);
    }
}
