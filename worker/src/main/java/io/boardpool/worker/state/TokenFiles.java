package io.boardpool.worker.state;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.SpentTokens.Spent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/**
 * The tokens of the long windows, on disk. A file holds a few hundred, so adding one costs the same however many are
 * in use, and only the process that began a file writes it, so workers can share the directory.
 */
final class TokenFiles {
    private static final int FULL = 200;

    private final StateDirectory directory;

    /** By id. A token is seen in flight first and answered later, and the answer's time is the earlier one. */
    private final Map<String, Spent> known = new HashMap<>();

    private final Map<String, Long> latestByFile = new HashMap<>();
    private final List<Spent> open = new ArrayList<>();
    private String openName = newName();

    TokenFiles(StateDirectory directory) {
        this.directory = directory;
        load();
    }

    /** All that any worker has written here. */
    synchronized List<Spent> load() {
        for (String name : directory.list("tokens-*.json")) {
            directory.read(name, TokenFiles::parse).orElse(List.of()).forEach(token -> note(token, name));
        }
        return List.copyOf(known.values());
    }

    /** Returns once they are on disk. */
    synchronized void add(List<Spent> tokens) {
        int before = open.size();
        for (Spent token : tokens) {
            if (note(token, openName)) {
                open.add(token);
            }
        }
        if (open.size() > before) {
            directory.write(openName, Json.object().putPOJO("tokens", open));
        }
        if (open.size() >= FULL) {
            beginFile();
        }
    }

    /** Deletes the files whose tokens all ran from before this time. */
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
        known.values().removeIf(token -> token.fromMs() < fromMs);
        if (expired.contains(openName)) {
            beginFile();
        }
    }

    /** True if it says anything new. */
    private boolean note(Spent token, String file) {
        Spent before = known.get(token.id());
        boolean news = before == null || token.fromMs() < before.fromMs();
        if (news) {
            known.put(token.id(), token);
        }
        if (news || !file.equals(openName)) {
            latestByFile.merge(file, token.fromMs(), Math::max);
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
                .map(token -> new Spent(
                        Method.valueOf(Json.text(token, "method")),
                        token.required("id").asString(),
                        token.required("from_ms").asLong()))
                .toList();
    }
}
