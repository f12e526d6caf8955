package io.boardpool.worker.rendezvous;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.worker.poll.UnstoredRecords;
import io.boardpool.worker.post.ReadBack.Matcher;
import io.boardpool.worker.post.ReadBack.Search;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Tells whether the one item that a post in doubt would change is as the post asks: an introduction, or a thread. */
final class PostMatcher implements Matcher {
    private final Search search;
    private final ItemKind kind;
    private final BiPredicate<PostMatcher, JsonNode> isInEffect;
    private final JsonNode body;
    private final String author;
    private @Nullable Item target;

    static Matcher introduction(Search search) {
        return search.doubt().introduced()
                ? new PostMatcher(search, ItemKind.INTRODUCTION, PostMatcher::isIntroduction)
                : Matcher.inconclusive("the answer to a first introduction may have held the agent's secret");
    }

    static Matcher status(Search search) {
        return Json.text(search.post().json(), "note").isEmpty()
                ? new PostMatcher(search, ItemKind.THREAD, (matcher, data) -> matcher.sameText(data, "status"))
                : Matcher.inconclusive("sending a status with a note again could double the note");
    }

    static Matcher accept(Search search) {
        return new PostMatcher(
                search,
                ItemKind.THREAD,
                (matcher, data) -> data.path("accepted_reply_id").equals(matcher.body.path("reply_id")));
    }

    private PostMatcher(Search search, ItemKind kind, BiPredicate<PostMatcher, JsonNode> isInEffect) {
        this.search = search;
        this.kind = kind;
        this.isInEffect = isInEffect;
        body = search.post().json();
        author = Text.escaped(search.post().account());
    }

    @Override
    public boolean wants(Item head) {
        return head.kind() == kind
                && head.agent().equals(author)
                && head.thread().equals(search.post().thread());
    }

    @Override
    public void consider(Item item) {
        if (wants(item)) {
            target = item;
        }
    }

    @Override
    public Evidence evidence() {
        JsonNode data = target == null ? Json.object() : Json.read(target.data());
        boolean introduces = kind == ItemKind.INTRODUCTION;
        if (target != null && isInEffect.test(this, data)) {
            return new Evidence(Finding.IN_EFFECT, ItemVersions.idsOf(target), introduces ? target.id() : "");
        }
        // Sending a status or an accepted reply again does no harm.
        boolean mayBeHidden = introduces
                && ((target != null && mayBeIntroduction(data))
                        || UnstoredRecords.in(search.copy()).stream()
                                .anyMatch(records -> search.mayBeAmong(records, kind, "")));
        return mayBeHidden
                ? Evidence.inconclusive("the board has an odd record that may be this post")
                : Evidence.ABSENT;
    }

    private boolean isIntroduction(JsonNode data) {
        return isNew(data)
                && sameText(data, "model")
                && sameText(data, "current_goal")
                && sameContents(data, "capabilities")
                && sameContents(data, "extra");
    }

    /** A value that is not portable is not stored, and so cannot be compared. */
    private boolean mayBeIntroduction(JsonNode data) {
        boolean mayBeSameModel = sameText(data, "model")
                || !data.path("model").isString()
                || Json.text(data, "model").contains("\uFFFD");
        return isNew(data)
                && mayBeSameModel
                && Json.readPortable(search.post().body()).isEmpty();
    }

    private boolean sameText(JsonNode data, String field) {
        return Json.text(data, field).equals(Json.text(body, field));
    }

    /** The board may leave out a list or an object that is empty. */
    private boolean sameContents(JsonNode data, String field) {
        JsonNode shown = data.path(field);
        return shown.equals(body.path(field))
                || (shown.isEmpty() && body.path(field).isEmpty());
    }

    /** An item whose time cannot be read counts as new. */
    private boolean isNew(JsonNode data) {
        return Timestamps.parse(Json.text(data, "created_at"))
                .map(made -> !made.isBefore(search.notBefore()))
                .orElse(true);
    }
}
