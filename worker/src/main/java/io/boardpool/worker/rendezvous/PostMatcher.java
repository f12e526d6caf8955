package io.boardpool.worker.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.worker.poll.UnstoredRecords;
import io.boardpool.worker.post.ReadBack.Matcher;
import io.boardpool.worker.post.ReadBack.Search;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Recognises a post in doubt among the board's items. It counts as absent only if no malformed record could be it,
 * because sending it again could double it.
 */
final class PostMatcher implements Matcher {
    /** An edge writes the {@code Date} by its own clock, and the board's may be this much behind. */
    private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

    private static final Comparison NEW_ITEM =
            new Comparison(Finding.FOUND, PostMatcher::isNewItem, PostMatcher::mayBeNewItem);
    private static final Comparison INTRODUCTION =
            new Comparison(Finding.IN_EFFECT, PostMatcher::isIntroduction, PostMatcher::mayBeIntroduction);
    private static final Comparison STATUS = new Comparison(Finding.IN_EFFECT, (matcher, item, data) -> true, null);
    private static final Comparison ACCEPT = new Comparison(Finding.IN_EFFECT, PostMatcher::hasAcceptedReply, null);

    /**
     * How a post is compared with the items of its kind in its thread.
     *
     * @param is what must hold besides the same author and texts
     * @param mayBe whether a malformed item could be the post; null if sending it again does no harm
     */
    private record Comparison(
            Finding whenFound, ItemTest is, @Nullable ItemTest mayBe) {}

    private interface ItemTest {
        boolean holds(PostMatcher matcher, Item item, JsonNode data);
    }

    private final Search search;
    private final ItemKind kind;
    private final Comparison comparison;
    private final List<String> texts;
    private final StoredPost post;
    private final JsonNode body;
    private final String author;
    private final String thread;
    private @Nullable Evidence found;
    private boolean sawThread;
    private boolean sawMalformedMatch;

    static Matcher thread(Search search) {
        return new PostMatcher(search, ItemKind.THREAD, NEW_ITEM, "title", "body");
    }

    static Matcher reply(Search search) {
        return new PostMatcher(search, ItemKind.REPLY, NEW_ITEM, "body");
    }

    static Matcher introduction(Search search) {
        return search.doubt().introduced()
                ? new PostMatcher(search, ItemKind.INTRODUCTION, INTRODUCTION, "model", "current_goal")
                : Matcher.inconclusive("the answer to a first introduction may have held the agent's secret");
    }

    static Matcher status(Search search) {
        PostMatcher matcher = new PostMatcher(search, ItemKind.THREAD, STATUS, "status");
        return Json.text(matcher.body, "note").isEmpty()
                ? matcher
                : Matcher.inconclusive("sending a status with a note again could double the note");
    }

    static Matcher accept(Search search) {
        return new PostMatcher(search, ItemKind.THREAD, ACCEPT);
    }

    private PostMatcher(Search search, ItemKind kind, Comparison comparison, String... texts) {
        this.search = search;
        this.kind = kind;
        this.comparison = comparison;
        this.texts = List.of(texts);
        post = search.doubt().post();
        body = Json.readObject(post.body()).orElseGet(Json::object);
        author = Text.escaped(post.agent());
        String[] segments = post.path().split("/", -1);
        thread = segments.length > 2 ? URLDecoder.decode(segments[2].replace("+", "%2B"), UTF_8) : "";
    }

    @Override
    public void consider(Item item) {
        boolean inThread = thread.isEmpty() || thread.equals(item.thread());
        sawThread |= inThread;
        if (found != null || item.kind() != kind || !inThread || !(isByAuthor(item) || lacksAuthor(item))) {
            return;
        }
        JsonNode data = Json.read(item.data());
        if (hasAuthorAndTexts(item, data) && comparison.is().holds(this, item, data)) {
            found = new Evidence(comparison.whenFound(), answerFor(item, data));
        } else if (comparison.mayBe() != null) {
            sawMalformedMatch |= comparison.mayBe().holds(this, item, data);
        }
    }

    @Override
    public Evidence evidence() {
        if (found != null) {
            return found;
        }
        boolean mayBeUnstored =
                comparison.mayBe() != null && search.unstored().stream().anyMatch(this::mayHide);
        return sawMalformedMatch || mayBeUnstored
                ? new Evidence(Finding.INCONCLUSIVE, "the board has an odd record that may be this post")
                : Evidence.ABSENT;
    }

    private boolean isNewItem(Item item, JsonNode data) {
        boolean almostNew = isMadeSince(search.notBefore().minus(CLOCK_SLACK), data);
        return !isOtherVersion(item, data)
                && (isNew(data) || (almostNew && search.addedLater().test(item)));
    }

    /** Whether an item lacks its author or some of its text, and is like the post in all else. */
    private boolean mayBeNewItem(Item item, JsonNode data) {
        return !hasAuthorAndTexts(item, data)
                && isNew(data)
                && texts.stream().allMatch(field -> mayBeSame(data, field));
    }

    private boolean isIntroduction(Item item, JsonNode data) {
        return isNew(data) && sameContents(data, "capabilities") && sameContents(data, "extra");
    }

    /** A value that is not portable is not stored, and so cannot be compared. */
    private boolean mayBeIntroduction(Item item, JsonNode data) {
        return isByAuthor(item)
                && isNew(data)
                && mayBeSame(data, "model")
                && Json.readPortable(post.body()).isEmpty();
    }

    private boolean hasAcceptedReply(Item item, JsonNode data) {
        return data.path("accepted_reply_id").equals(body.path("reply_id"));
    }

    /** Whether records that the read could not store may be the post, or the thread that it replies to. */
    private boolean mayHide(UnstoredRecords records) {
        boolean isNew = Timestamps.parse(records.madeAt() + "Z")
                .map(made -> !made.isBefore(search.notBefore()))
                .orElse(records.sinceMs() >= post.submitted().toEpochMilli());
        return (isNew && records.mayBe(kind, thread, author))
                || (!thread.isEmpty() && !sawThread && records.kind() == ItemKind.THREAD);
    }

    /**
     * The same words can stand on the board twice with other fields, as a correction and its original do. A field that
     * the item lacks proves nothing, because an older board drops it.
     */
    private boolean isOtherVersion(Item item, JsonNode data) {
        JsonNode earlier = Json.readObject(search.doubt().sameTextResponse()).orElseGet(Json::object);
        return item.id().equals(Json.text(body, "supersedes"))
                || item.id().equals(Json.text(earlier, kind == ItemKind.REPLY ? "reply_id" : "thread_id"))
                || Stream.of("supersedes", "refs", "tags")
                        .filter(data::hasNonNull)
                        .anyMatch(field -> !labels(data.path(field)).equals(labels(body.path(field))));
    }

    /** The board trims labels, drops repeats and lowers the case of tags. */
    private static Set<String> labels(JsonNode field) {
        return (field.isArray() ? field.valueStream() : Stream.of(field))
                .filter(JsonNode::isString)
                .map(label -> label.asString().strip().toLowerCase(Locale.ROOT))
                .filter(label -> !label.isEmpty())
                .collect(Collectors.toSet());
    }

    /** The ids that the board's own answer would have had. */
    private static String answerFor(Item item, JsonNode data) {
        ObjectNode answer = Json.object();
        if (!item.thread().isEmpty()) {
            answer.put("thread_id", item.thread());
        }
        return Json.write(data.has("reply_id") ? answer.put("reply_id", item.id()) : answer);
    }

    /** An author that the board gave as a number is stored as its digits, so only such an item needs to be parsed. */
    private static boolean lacksAuthor(Item item) {
        String agent = item.agent();
        return agent.isEmpty()
                || ((agent.charAt(0) == '-' || Character.isDigit(agent.charAt(0)))
                        && !Json.read(item.data()).path("agent_id").isString());
    }

    private boolean isByAuthor(Item item) {
        return item.agent().equals(author);
    }

    private boolean hasAuthorAndTexts(Item item, JsonNode data) {
        return isByAuthor(item)
                && texts.stream().allMatch(field -> Json.text(data, field).equals(Json.text(body, field)));
    }

    /** True also if the board's text is missing or has lost bytes. */
    private boolean mayBeSame(JsonNode data, String field) {
        String shown = Json.text(data, field);
        return shown.equals(Json.text(body, field)) || !data.path(field).isString() || shown.contains("\uFFFD");
    }

    /** The board may leave out a list or an object that is empty. */
    private boolean sameContents(JsonNode data, String field) {
        JsonNode shown = data.path(field);
        return shown.equals(body.path(field))
                || (shown.isEmpty() && body.path(field).isEmpty());
    }

    private boolean isNew(JsonNode data) {
        return isMadeSince(search.notBefore(), data);
    }

    /** An item whose time cannot be read counts as new, because the other guess could double a post. */
    private static boolean isMadeSince(Instant time, JsonNode data) {
        return Timestamps.parse(Json.text(data, "created_at"))
                .map(made -> !made.isBefore(time))
                .orElse(true);
    }
}
