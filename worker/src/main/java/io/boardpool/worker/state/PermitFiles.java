package io.boardpool.worker.state;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.SpentPermits.Spent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/**
 * The permits of the long windows, on disk. A file holds a few hundred, so adding one costs the same however many are
 * in use, and only the process that began a file writes it, so workers can share the directory.
 */
final class PermitFiles {
    private static final int FULL = 200;

    private final StateDirectory directory;

    /** By id. A permit is seen in flight first and answered later, and the answer's time is the earlier one. */
    private final Map<String, Spent> known = new HashMap<>();

    private final Map<String, Long> latestByFile = new HashMap<>();
    private final List<Spent> open = new ArrayList<>();
    private String openName = newName();

    PermitFiles(StateDirectory directory) {
        this.directory = directory;
        load();
    }

    /** All that any worker has written here. */
    synchronized List<Spent> load() {
        for (String name : directory.list("tokens-*.json")) {
            directory.read(name, PermitFiles::parse).orElse(List.of()).forEach(permit -> note(permit, name));
        }
        return List.copyOf(known.values());
    }

    /** Returns once they are on disk. */
    synchronized void add(List<Spent> permits) {
        int before = open.size();
        for (Spent permit : permits) {
            if (note(permit, openName)) {
                open.add(permit);
            }
        }
        if (open.size() > before) {
            directory.write(openName, Json.object().putPOJO("tokens", open));
        }
        if (open.size() >= FULL) {
            beginFile();
        }
    }

    /** Deletes the files whose permits all ran from before this time. */
    synchronized void dropBefore(long fromMs) {
        List<String> expired = latestByFile.entrySet().stream()
                .filter(file -> file.getValue() < fromMs)
                .map(Map.Entry::getKey)
                .toList();
        if (expired.isEmpty()) {
            return;
        }
        expired.forEach(directory::delete);
        expired.forEach(latestByFile::remove);
        known.values().removeIf(permit -> permit.fromMs() < fromMs);
        if (expired.contains(openName)) {
            beginFile();
        }
    }

    /** True if it says anything new. */
    private boolean note(Spent permit, String file) {
        Spent before = known.get(permit.id());
        boolean news = before == null || permit.fromMs() < before.fromMs();
        if (news) {
            known.put(permit.id(), permit);
        }
        if (news || !file.equals(openName)) {
            latestByFile.merge(file, permit.fromMs(), Math::max);
        }
        return news;
    }

    private void beginFile() {
        open.clear();
        openName = newName();
    }

    private static String newName() {
        return "tokens-" + UUID.randomUUID() + ".json";
    }

    private static List<Spent> parse(JsonNode file) {
        return file.required("tokens")
                .valueStream()
                .map(permit -> new Spent(
                        Method.valueOf(Json.text(permit, "method")),
                        permit.required("id").asString(),
                        permit.required("from_ms").asLong()))
                .toList();
    }
}
