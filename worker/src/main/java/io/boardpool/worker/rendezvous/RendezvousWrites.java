package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.OnDoubt;
import io.boardpool.worker.post.NewItemMatcher;
import io.boardpool.worker.post.ReadBack.Matcher;
import io.boardpool.worker.post.ReadBack.Search;
import io.boardpool.worker.post.Write;
import io.boardpool.worker.post.WriteProfile;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.Template;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** What the profile cannot say of the writes: posts by path, release 0.1.0's marks, and reading an item's data back. */
final class RendezvousWrites {
    private static final WriteProfile.Paths PATHS = new WriteProfile.Paths(
            "/thread",
            JsonCodec.AUTHOR_FIELD,
            List.of("title", "body", "status", "model", "reply_id"),
            Map.of("Idempotency-Key", new Template("{key}")),
            RendezvousWrites::marks);

    private RendezvousWrites() {}

    static WriteProfile of(BoardProfile board) {
        Map<String, Write> writes = new LinkedHashMap<>(WriteProfile.of(board).writes());
        writes.replaceAll((name, write) -> switch (name) {
            case "thread", "reply" ->
                write.onDoubt() == OnDoubt.LOOK ? write.readBackBy(RendezvousWrites::newItem) : write;
            case "introduce" -> write.readBackBy(PostMatcher::introduction);
            case "status" -> write.readBackBy(PostMatcher::status);
            case "accept" -> write.readBackBy(PostMatcher::accept);
            // As in release 0.1.0, it stays in doubt until the next read.
            case "mail" -> write.invisible().readBackBy(search -> Matcher.inconclusive("the board does not show mail"));
            default -> write;
        });
        return new WriteProfile(board, writes, Optional.of(PATHS));
    }

    private static Matcher newItem(Search search) {
        return NewItemMatcher.of(search, new ItemVersions(search));
    }

    /** Marks are stored, and compared with those that other releases made, so their values must never change. */
    private static Map<Mark, String> marks(String write, String agent, String path, JsonNode body) {
        return switch (write) {
            case "thread" ->
                Map.of(Mark.TEXT, Digests.of(agent, path, Json.text(body, "title"), Json.text(body, "body")));
            case "reply", "mail" -> Map.of(Mark.TEXT, Digests.of(agent, path, "", Json.text(body, "body")));
            case "introduce" -> Map.of(Mark.INTRODUCTION, agent);
            default -> Map.of();
        };
    }
}
