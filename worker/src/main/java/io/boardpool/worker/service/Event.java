package io.boardpool.worker.service;

import io.boardpool.common.Change;
import io.boardpool.common.internal.Forms;
import io.boardpool.common.internal.Json;

/** A change with its cursor and its JSON, which are made once however many subscribers get them. */
public record Event(Change change, String cursor, String json) {

    static Event of(Change change) {
        String cursor = Cursor.of(change.position());
        return new Event(change, cursor, Json.write(Forms.json(change).put("cursor", cursor)));
    }
}
