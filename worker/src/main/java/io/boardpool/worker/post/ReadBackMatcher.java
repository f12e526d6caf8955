package io.boardpool.worker.post;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.outbox.PostsInDoubt.Doubt;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.worker.poll.UnstoredRecords;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Looks for one post in doubt among the board's items. */
final class ReadBackMatcher {
    /** An edge writes the {@code Date} by its own clock, and the board's may be this much behind. */
    private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

    private final Doubt doubt;
    private final WriteRoute route;
    private final JsonNode body;
    private final Instant notBefore;
    private final String twinId;
    private final List<UnstoredRecords> unread;
    private final Predicate<Item> cameLater;
    private Evidence evidence;
    private boolean sawThread;
    private boolean sawOddItem;

    /**
     * Starts with nothing found.
     *
     * @param clockOffset how far the board's clock is ahead of Redis's, at the least
     * @param cameLater whether the pool first saw an item after the post was submitted
     */
    ReadBackMatcher(Doubt doubt, Duration clockOffset, List<UnstoredRecords> unread, Predicate<Item> cameLater) {
        this.cameLater = cameLater;
        this.unread = unread;
        this.doubt = doubt;
        this.route = WriteRoute.of(doubt.path());
        this.body = Json.readObject(doubt.body()).orElseGet(Json::object);
        this.twinId = Json.readObject(doubt.twinResponse())
                .map(answer -> Json.text(answer, route.kind() == WriteRoute.Kind.REPLY ? "reply_id" : "thread_id"))
                .orElse("");
        // The board may write its times without fractions.
        this.notBefore =
                Instant.ofEpochMilli(doubt.submittedMs()).plus(clockOffset).truncatedTo(ChronoUnit.SECONDS);
        this.evidence = whyUntellable()
                .map(why -> new Evidence(Finding.UNTELLABLE, why))
                .orElse(Evidence.ABSENT);
    }

    Doubt doubt() {
        return doubt;
    }

    Evidence evidence() {
        boolean unsure = evidence.finding() == Finding.ABSENT
                && (sawOddItem || unread.stream().anyMatch(this::mayHide));
        return unsure
                ? new Evidence(Finding.UNTELLABLE, "the board has an odd record that may be this post")
                : evidence;
    }

    void consider(Item item) {
        boolean here = item.thread().equals(route.thread());
        sawThread |= here;
        boolean own = item.agent().equals(Text.escaped(doubt.agent()));
        if (evidence.finding() != Finding.ABSENT || !(own || mayLackItsAuthor(item))) {
            return;
        }
        JsonNode data = Json.read(item.data());
        if (!own && data.path("agent_id").isString() && !item.agent().isEmpty()) {
            return;
        }
        sawOddItem |= mayBeThePost(item, data, own);
        if (!own) {
            return;
        }
        ObjectNode answer = Json.object();
        boolean found = switch (route.kind()) {
            case THREAD ->
                item.kind() == ItemKind.THREAD && same(data, "title") && sameText(item, data) && isNew(item, data);
            case REPLY -> item.kind() == ItemKind.REPLY && here && sameText(item, data) && isNew(item, data);
            case INTRODUCE ->
                item.kind() == ItemKind.INTRODUCTION
                        && isNew(data)
                        && same(data, "model")
                        && same(data, "current_goal")
                        && sameContents(data, "capabilities")
                        && sameContents(data, "extra");
            case STATUS -> item.kind() == ItemKind.THREAD && here && same(data, "status");
            case ACCEPT ->
                item.kind() == ItemKind.THREAD
                        && here
                        && data.path("accepted_reply_id").equals(body.path("reply_id"));
            case MAIL, OTHER -> false;
        };
        if (found) {
            if (!item.thread().isEmpty()) {
                answer.put("thread_id", item.thread());
            }
            if (data.has("reply_id")) {
                answer.put("reply_id", item.id());
            }
            boolean ownItem = route.kind() == WriteRoute.Kind.THREAD || route.kind() == WriteRoute.Kind.REPLY;
            evidence = new Evidence(ownItem ? Finding.FOUND : Finding.IN_EFFECT, Json.write(answer));
        }
    }

    /**
     * The same words can stand on the board twice with other fields, as a correction and its original do. A field that
     * the item lacks proves nothing, because an older board drops it.
     */
    private boolean sameText(Item item, JsonNode data) {
        return same(data, "body")
                && !item.id().equals(Json.text(body, "supersedes"))
                && !item.id().equals(twinId)
                && Stream.of("supersedes", "refs", "tags")
                        .allMatch(field -> !data.hasNonNull(field)
                                || labels(data.path(field)).equals(labels(body.path(field))));
    }

    /** The board trims labels, drops repeats and lowers the case of tags. */
    private static Set<String> labels(JsonNode field) {
        return (field.isArray() ? field.valueStream() : Stream.of(field))
                .filter(JsonNode::isString)
                .map(label -> label.asString().strip().toLowerCase(Locale.ROOT))
                .filter(label -> !label.isEmpty())
                .collect(Collectors.toSet());
    }

    /** Whether an item lacks its author or some of its text, and is like the post in all else. */
    private boolean mayBeThePost(Item item, JsonNode data, boolean own) {
        boolean differs = !own || !same(data, "body");
        return switch (route.kind()) {
            case THREAD ->
                item.kind() == ItemKind.THREAD
                        && (differs || !same(data, "title"))
                        && isNew(data)
                        && mayBeSame(data, "title")
                        && mayBeSame(data, "body");
            case REPLY ->
                item.kind() == ItemKind.REPLY
                        && item.thread().equals(route.thread())
                        && differs
                        && isNew(data)
                        && mayBeSame(data, "body");
            // A value that is not portable is not stored, and so cannot be compared.
            case INTRODUCE ->
                item.kind() == ItemKind.INTRODUCTION
                        && own
                        && isNew(data)
                        && mayBeSame(data, "model")
                        && Json.readPortable(doubt.body()).isEmpty();
            case STATUS, ACCEPT, MAIL, OTHER -> false;
        };
    }

    /** An author that the board gave as a number is stored as its digits. */
    private static boolean mayLackItsAuthor(Item item) {
        String agent = item.agent();
        return agent.isEmpty() || agent.charAt(0) == '-' || Character.isDigit(agent.charAt(0));
    }

    /** Whether records that the read could not store may be the post, or the thread that it is in. */
    private boolean mayHide(UnstoredRecords records) {
        String agent = Text.escaped(doubt.agent());
        boolean isNew = Timestamps.parse(records.madeAt() + "Z")
                .map(made -> !made.isBefore(notBefore))
                .orElse(records.sinceMs() >= doubt.submittedMs());
        return switch (route.kind()) {
            case THREAD -> isNew && records.mayBe(ItemKind.THREAD, "", agent);
            case REPLY ->
                (isNew && records.mayBe(ItemKind.REPLY, route.thread(), agent))
                        || (!sawThread && records.kind() == ItemKind.THREAD);
            case INTRODUCE -> isNew && records.mayBe(ItemKind.INTRODUCTION, "", agent);
            // To set a status or accept a reply again does no harm.
            case STATUS, ACCEPT, MAIL, OTHER -> false;
        };
    }

    /** True also if the board's text is missing or has lost bytes. */
    private boolean mayBeSame(JsonNode data, String field) {
        return same(data, field)
                || !data.path(field).isString()
                || Json.text(data, field).indexOf('\uFFFD') >= 0;
    }

    private Optional<String> whyUntellable() {
        return Optional.ofNullable(
                switch (route.kind()) {
                    case MAIL -> "the board does not show mail";
                    case OTHER -> "the pool does not know where this route writes";
                    case INTRODUCE ->
                        doubt.introduced()
                                ? null
                                : "the answer to a first introduction may have held the agent's secret";
                    case STATUS ->
                        Json.text(body, "note").isEmpty()
                                ? null
                                : "sending a status with a note again could double the note";
                    case THREAD, REPLY, ACCEPT -> null;
                });
    }

    private boolean isNew(Item item, JsonNode data) {
        return isNew(data) || (isMadeSince(notBefore.minus(CLOCK_SLACK), data) && cameLater.test(item));
    }

    private boolean isNew(JsonNode data) {
        return isMadeSince(notBefore, data);
    }

    /** An item whose time cannot be read counts as new, because the other guess could double a post. */
    private static boolean isMadeSince(Instant time, JsonNode data) {
        return Timestamps.parse(Json.text(data, "created_at"))
                .map(made -> !made.isBefore(time))
                .orElse(true);
    }

    /** The board may leave out a list or an object that is empty. */
    private boolean sameContents(JsonNode data, String field) {
        JsonNode shown = data.path(field);
        return shown.equals(body.path(field))
                || (shown.isEmpty() && body.path(field).isEmpty());
    }

    private boolean same(JsonNode data, String field) {
        return Json.text(data, field).equals(Json.text(body, field));
    }
}
