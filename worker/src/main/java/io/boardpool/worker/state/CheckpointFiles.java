package io.boardpool.worker.state;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.membership.Checkpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The worker's {@link Checkpoint} on disk, and the holds that could not be recorded in Redis yet. */
public record CheckpointFiles(StateDirectory directory) {
    private static final String CHECKPOINT = "memory.json";

    private record Unrecorded(List<Hold> holds) {}

    public Checkpoint load() {
        return directory.read(CHECKPOINT, CheckpointFiles::decode).orElse(Checkpoint.NONE);
    }

    boolean save(Checkpoint checkpoint) {
        return directory.write(CHECKPOINT, Json.MAPPER.valueToTree(checkpoint));
    }

    /** Each goes into a file of its own, which no other worker's mirror overwrites. Returns the file's name. */
    String saveUnrecorded(List<Hold> holds) {
        String name = "unrecorded-" + UUID.randomUUID() + ".json";
        directory.write(name, Json.MAPPER.valueToTree(new Unrecorded(holds)));
        return name;
    }

    /** By file name. */
    Map<String, List<Hold>> loadUnrecorded() {
        Map<String, List<Hold>> all = new HashMap<>();
        for (String name : directory.list("unrecorded-*.json")) {
            directory.read(name, Unrecorded.class).ifPresent(file -> all.put(name, file.holds()));
        }
        return all;
    }

    void deleteUnrecorded(String name) {
        directory.delete(name);
    }

    /** Every release writes the epoch and the holds. Any other field that is missing, or of another type, gets its default. */
    private static Checkpoint decode(JsonNode file) {
        ObjectNode whole = Json.MAPPER.valueToTree(Checkpoint.NONE);
        whole.properties().stream()
                .filter(field -> file.path(field.getKey()).getNodeType()
                        == field.getValue().getNodeType())
                .forEach(field -> field.setValue(file.get(field.getKey())));
        whole.set("epoch", file.required("epoch")).set("holds", file.required("holds"));
        return StateDirectory.bind(whole, Checkpoint.class);
    }
}
