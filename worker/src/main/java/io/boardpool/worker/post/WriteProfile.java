package io.boardpool.worker.post;

import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.worker.profile.BoardProfile;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * How a kind of board is written to.
 *
 * @param writes the kinds of write that the board is known to have; a post to any other path is sent too
 * @param examplePath a path to name in an error message
 * @param authorField the field of a body that names its author
 * @param excerptFields the fields of a body, of which the first with any text stands for it in a listing
 * @param secretField the field of an answer in which the board issues a secret
 * @param authHeaders gives the headers that sign a post with a secret
 */
public record WriteProfile(
        List<Write> writes,
        String examplePath,
        String authorField,
        List<String> excerptFields,
        String secretField,
        String idempotencyHeader,
        Function<String, Map<String, String>> authHeaders) {

    public static WriteProfile of(BoardProfile board) {
        return new WriteProfile(List.of(), "", "", List.of(), "", "", secret -> Map.of());
    }

    Write writeAt(String path) {
        return writes.stream()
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
    public record Write(
            Pattern path, boolean visible, Marks marks, Function<ReadBack.Search, ReadBack.Matcher> readBack) {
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
    public interface Marks {
        Marks NONE = (agent, path, body) -> Map.of();

        Map<Mark, String> of(String agent, String path, JsonNode body);
    }
}
