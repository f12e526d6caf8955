package io.boardpool.worker.post;

import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.WriteCall;
import io.boardpool.worker.profile.AnswerRule;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.Section;
import io.boardpool.worker.profile.Template;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * How one board is written to.
 *
 * @param writes by name, in the profile's order
 * @param paths present if a post may also be a path and a body
 */
public record WriteProfile(BoardProfile board, Map<String, Write> writes, Optional<Paths> paths) {

    /**
     * Release 0.1.0's form of a post. Its marks and its key are those of named posts too, so that the two forms
     * repeat each other and any worker sends either alike.
     *
     * @param example a path to name in an error message
     * @param authorField the field of a body that names its author
     * @param excerptFields the fields of a body, of which the first with any text stands for it in a listing
     * @param headers for a path that is none of the writes' routes
     */
    public record Paths(
            String example,
            String authorField,
            List<String> excerptFields,
            Map<String, Template> headers,
            Marks marks) {}

    /** What makes a later post a duplicate, besides its {@code key} and its {@code once}. */
    public interface Marks {
        Map<Mark, String> of(String write, String agent, String path, JsonNode body);
    }

    public static WriteProfile of(BoardProfile board) {
        Map<String, Write> writes = new LinkedHashMap<>();
        board.spec().writes().forEach((name, spec) -> writes.put(name, Write.of(spec, board.spec())));
        return new WriteProfile(board, writes, Optional.empty());
    }

    /** The names of the sections. Empty for a board that names none. */
    public List<String> sections() {
        return board.sections().stream()
                .map(Section::name)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** Whether the board can take such a post without showing it yet. */
    public boolean mayBePending(String write) {
        return board.answers(write).stream().anyMatch(rule -> rule.then() == AnswerRule.Then.PENDING);
    }

    /** For an error message. */
    public String choices() {
        List<String> all = writes.values().stream().map(Write::signature).toList();
        return all.isEmpty() ? "This board's profile has no writes" : "Use " + String.join(", ", all);
    }

    /** The write whose route a path is, or {@link WriteCall#NONE}. */
    WriteCall callAt(String path) {
        return writes.values().stream()
                .flatMap(write -> write
                        .threadInPath(path)
                        .map(thread -> new WriteCall(
                                write.name(), "", board.sections().get(0).name(), thread))
                        .stream())
                .findFirst()
                .orElse(WriteCall.NONE);
    }
}
