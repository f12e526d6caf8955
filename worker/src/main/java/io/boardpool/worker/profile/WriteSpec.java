package io.boardpool.worker.profile;

import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.outbox.OnDoubt;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/**
 * One named write.
 *
 * @param verb POST, PUT or PATCH
 * @param body each string in it is a {@link Template}
 * @param keepSecret where the answer has a new secret
 * @param first whether it goes ahead of the account's other posts
 * @param answers those of this write alone
 */
public record WriteSpec(
        String name,
        String verb,
        Template route,
        Map<String, Template> headers,
        Optional<JsonNode> body,
        Optional<Creates> creates,
        Optional<JsonPointer> keepSecret,
        OnDoubt doubt,
        boolean first,
        List<AnswerRule> answers) {
    /** The collection in which it shows, and where the answer has its id. */
    public record Creates(ItemKind kind, Optional<Selector> id) {}

    public boolean isReply() {
        return makes(ItemKind.REPLY);
    }

    public boolean makes(ItemKind kind) {
        return creates.filter(made -> made.kind() == kind).isPresent();
    }
}
