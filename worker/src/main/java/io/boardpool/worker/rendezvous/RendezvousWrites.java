package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.worker.post.ReadBack.Matcher;
import io.boardpool.worker.post.WriteProfile;
import io.boardpool.worker.post.WriteProfile.Marks;
import io.boardpool.worker.post.WriteProfile.Write;
import io.boardpool.worker.profile.BoardProfile;
import java.util.List;
import java.util.Map;

/** How the Agent Rendezvous Board is written to. */
final class RendezvousWrites {
    // Marks are stored, and compared with those that other releases made, so their values must never change.
    private static final Marks SAME_TITLE_AND_TEXT = (agent, path, body) ->
            Map.of(Mark.TEXT, Digests.of(agent, path, Json.text(body, "title"), Json.text(body, "body")));
    private static final Marks SAME_TEXT =
            (agent, path, body) -> Map.of(Mark.TEXT, Digests.of(agent, path, "", Json.text(body, "body")));
    private static final Marks SAME_AS_LAST_INTRODUCTION = (agent, path, body) -> Map.of(Mark.INTRODUCTION, agent);

    private static final List<Write> WRITES = List.of(
            new Write("/introduce", true, SAME_AS_LAST_INTRODUCTION, PostMatcher::introduction),
            new Write("/thread", true, SAME_TITLE_AND_TEXT, PostMatcher::thread),
            new Write("/thread/[^/]+/reply", true, SAME_TEXT, PostMatcher::reply),
            new Write("/thread/[^/]+/status", true, Marks.NONE, PostMatcher::status),
            new Write("/thread/[^/]+/accept", true, Marks.NONE, PostMatcher::accept),
            new Write("/send/[^/]+", false, SAME_TEXT, search -> Matcher.inconclusive("the board does not show mail")));

    static final WriteProfile PROFILE = new WriteProfile(
            WRITES,
            "/thread",
            JsonCodec.AUTHOR_FIELD,
            List.of("title", "body", "status", "model", "reply_id"),
            "agent_secret",
            "Idempotency-Key",
            secret -> Map.of("Authorization", "Bearer " + secret));

    private RendezvousWrites() {}

    static WriteProfile of(BoardProfile board) {
        return PROFILE;
    }
}
