package io.boardpool.worker.state;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.budget.SpentPermits.Spent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The permits of the long windows, on disk. A file holds a few hundred, so adding one costs the same however many are
 * in use. Only the process that began a file writes it, so workers can share the directory.
 */
final class PermitFiles {
    private static final int PERMITS_PER_FILE = 200;

    private record Content(List<Spent> tokens) {}

    private final StateDirectory directory;

    /** By id. A permit is seen in flight first and answered later, and the answer's time is the earlier one. */
    private final Map<String, Spent> known = new HashMap<>();

    private final Map<String, Long> latestByFile = new HashMap<>();
    private final List<Spent> current = new ArrayList<>();
    private String currentName = newName();

    PermitFiles(StateDirectory directory) {
        this.directory = directory;
        load();
    }

    /** All that any worker has written here. */
    synchronized List<Spent> load() {
        for (String name : directory.list("tokens-*.json")) {
            directory
                    .read(name, Content.class)
                    .map(Content::tokens)
                    .orElse(List.of())
                    .forEach(permit -> merge(permit, name));
        }
        return List.copyOf(known.values());
    }

    /** Returns once they are on disk. */
    synchronized void add(List<Spent> permits) {
        int before = current.size();
        for (Spent permit : permits) {
            if (merge(permit, currentName)) {
                current.add(permit);
            }
        }
        if (current.size() > before) {
            directory.write(currentName, Json.MAPPER.valueToTree(new Content(current)));
        }
        if (current.size() >= PERMITS_PER_FILE) {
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
        if (expired.contains(currentName)) {
            beginFile();
        }
    }

    /** True if the permit is new, or now has an earlier time. */
    private boolean merge(Spent permit, String file) {
        Spent before = known.get(permit.id());
        boolean changed = before == null || permit.fromMs() < before.fromMs();
        if (changed) {
            known.put(permit.id(), permit);
        }
        if (changed || !file.equals(currentName)) {
            latestByFile.merge(file, permit.fromMs(), Math::max);
        }
        return changed;
    }

    private void beginFile() {
        current.clear();
        currentName = newName();
    }

    private static String newName() {
        return "tokens-" + UUID.randomUUID() + ".json";
    }
}
