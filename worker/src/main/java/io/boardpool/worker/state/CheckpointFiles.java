package io.boardpool.worker.state;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.membership.OperatorOrders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/** The worker's {@link Checkpoint} on disk, and the holds that Redis has not heard of yet. */
public final class CheckpointFiles {
    private static final String MEMORY = "memory.json";

    private final StateDirectory directory;

    public CheckpointFiles(StateDirectory directory) {
        this.directory = directory;
    }

    public Checkpoint load() {
        return directory
                .read(
                        MEMORY,
                        json -> new Checkpoint(
                                json.required("epoch").asString(),
                                Json.text(json, "run_id"),
                                Json.text(json, "updated_at"),
                                json.path("window_ms").asLong(0),
                                holds(json),
                                json.path("written_ms").asLong(0),
                                json.path("answered").asBoolean(false),
                                json.path("counted").asBoolean(false),
                                orders(json.path("orders")),
                                texts(json.path("limits"))))
                .orElse(Checkpoint.NONE);
    }

    boolean save(Checkpoint memory) {
        return directory.write(MEMORY, Json.MAPPER.valueToTree(memory));
    }

    /** Each goes into a file of its own, which no other worker's mirror overwrites. Returns the file's name. */
    String saveUnrecorded(List<Hold> holds) {
        String name = "unrecorded-" + UUID.randomUUID() + ".json";
        directory.write(name, Json.object().putPOJO("holds", holds));
        return name;
    }

    /** By file name. */
    Map<String, List<Hold>> loadUnrecorded() {
        Map<String, List<Hold>> all = new HashMap<>();
        for (String name : directory.list("unrecorded-*.json")) {
            directory.read(name, CheckpointFiles::holds).ifPresent(holds -> all.put(name, holds));
        }
        return all;
    }

    void deleteUnrecorded(String name) {
        directory.delete(name);
    }

    private static OperatorOrders orders(JsonNode orders) {
        return new OperatorOrders(
                orders.hasNonNull("paused") ? Json.text(orders, "paused") : null,
                orders.path("paused_until_ms").asLong(0),
                texts(orders.path("muted")));
    }

    private static Map<String, String> texts(JsonNode object) {
        Map<String, String> texts = new HashMap<>();
        object.propertyNames().forEach(name -> texts.put(name, Json.text(object, name)));
        return texts;
    }

    private static List<Hold> holds(JsonNode file) {
        return file.required("holds")
                .valueStream()
                .map(hold -> new Hold(
                        Method.valueOf(Json.text(hold, "method")),
                        hold.required("attempts").asLong(),
                        hold.required("until_ms").asLong(),
                        Json.text(hold, "reason")))
                .toList();
    }
}
