package io.boardpool.worker.post;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.outbox.Doubts.Doubt;
import io.boardpool.coordinator.outbox.Doubts.Evidence;
import io.boardpool.coordinator.outbox.Doubts.Finding;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Looks for one post in doubt among the board's items. It does no I/O. */
final class Search {
    private final Doubt doubt;
    private final Route route;
    private final JsonNode body;
    private final Instant notBefore;
    private final String twinId;
    private Evidence evidence;

    /** {@code clockOffset} is how far the board's clock is ahead of Redis's, at the least. */
    Search(Doubt doubt, Duration clockOffset) {
        this.doubt = doubt;
        this.route = Route.of(doubt.path());
        this.body = Json.readObject(doubt.body()).orElseGet(Json::object);
        this.twinId = Json.readObject(doubt.twinResponse())
                .map(answer -> Json.text(answer, route.kind() == Route.Kind.REPLY ? "reply_id" : "thread_id"))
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
        return evidence;
    }

    void consider(Item item) {
        if (evidence.finding() != Finding.ABSENT || !item.agent().equals(Text.escaped(doubt.agent()))) {
            return;
        }
        JsonNode data = Json.read(item.data());
        boolean here = item.thread().equals(route.thread());
        ObjectNode answer = Json.object();
        boolean found = switch (route.kind()) {
            case THREAD -> item.kind() == ItemKind.THREAD && isNew(data) && same(data, "title") && sameText(item, data);
            case REPLY -> item.kind() == ItemKind.REPLY && here && isNew(data) && sameText(item, data);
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
            boolean ownItem = route.kind() == Route.Kind.THREAD || route.kind() == Route.Kind.REPLY;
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

    /** An item whose time cannot be read counts as new, because the other guess could double a post. */
    private boolean isNew(JsonNode data) {
        return Timestamps.parse(Json.text(data, "created_at"))
                .map(made -> !made.isBefore(notBefore))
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
