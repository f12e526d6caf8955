package io.boardpool.worker.dashboard;

import io.boardpool.common.Change;
import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import tools.jackson.databind.JsonNode;

/** A change, cut down to what the page shows. A text that does not apply is empty. */
record ChangeRow(
        String id, long atMs, String type, String collection, String agent, boolean own, String status, String text) {

    static ChangeRow of(Change change) {
        String entry = change.position().streamId();
        long atMs = Long.parseLong(entry.substring(0, entry.indexOf('-')));
        Item item = change.item();
        if (item == null) {
            return new ChangeRow(entry, atMs, change.type().word(), "", "", false, "", "");
        }
        JsonNode data = Json.readObject(item.data()).orElseGet(Json::object);
        String field = switch (item.kind()) {
            case INTRODUCTION -> "model";
            case THREAD -> "title";
            case REPLY -> "body";
        };
        return new ChangeRow(
                entry,
                atMs,
                change.type().word(),
                item.kind().collection(),
                Text.printable(item.agent(), 40),
                change.own(),
                Text.printable(Json.text(data, "status"), 20),
                Text.printable(Json.text(data, field), 160));
    }
}
