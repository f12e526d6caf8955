package io.boardpool.worker.poll;

import io.boardpool.common.internal.Json;
import tools.jackson.databind.JsonNode;

/** Short fingerprints by which an item is still known when it has lost some of its fields. A missing one is 0. */
record IdentityHashes(int madeAt, int author, int replyId, int body) {

    static IdentityHashes of(JsonNode data) {
        return new IdentityHashes(
                of(BoardRecord.madeAt(data)),
                of(BoardRecord.author(data)),
                of(BoardRecord.id(data, "reply_id")),
                of(Json.text(data, "body")));
    }

    static int of(String text) {
        return text.isEmpty() ? 0 : (int) Fingerprint.text(7, text) | 1;
    }

    /** Whether it has all that a reply's identity is made of. */
    boolean isComplete() {
        return madeAt != 0 && author != 0;
    }

    /** Whether both could be the same reply: they differ in nothing that identifies one and that both have. */
    boolean fits(IdentityHashes other) {
        return agree(madeAt, other.madeAt) && agree(author, other.author) && agree(replyId, other.replyId);
    }

    boolean sharesIdOrBody(IdentityHashes other) {
        return (replyId != 0 && replyId == other.replyId) || (body != 0 && body == other.body);
    }

    private static boolean agree(int one, int other) {
        return one == 0 || other == 0 || one == other;
    }
}
