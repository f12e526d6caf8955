package io.boardpool.lab.chaos.check;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells under which configurations a request can have got its token. */
final class Versions {
    /** As the manual promises, of a worker that runs. */
    private static final long TAKEN_UP_WITHIN_MS = 5_000;

    private final History history;
    private final List<History.Pause> pauses;
    private final Map<String, long[]> endsByWorker = new HashMap<>();

    Versions(History history) {
        this.history = history;
        this.pauses = history.pauses().stream()
                .sorted(Comparator.comparingLong(History.Pause::fromMs))
                .toList();
    }

    List<History.Version> all() {
        return history.versions();
    }

    List<History.Version> possibleFor(BoardHistory.Hit hit) {
        long[] endsMs = endsByWorker.computeIfAbsent(hit.worker(), this::ends);
        List<History.Version> possible = new ArrayList<>();
        for (int i = 0; i < all().size(); i++) {
            if (all().get(i).atMs() <= hit.atMs() && hit.atMs() <= endsMs[i]) {
                possible.add(all().get(i));
            }
        }
        return possible;
    }

    /** For each version, the last moment at which a request of this worker can arrive under it. */
    private long[] ends(String worker) {
        long lagMs = TAKEN_UP_WITHIN_MS + history.setup().timeoutMs();
        long[] endsMs = new long[all().size()];
        endsMs[endsMs.length - 1] = Long.MAX_VALUE;
        for (int i = 0; i < endsMs.length - 1; i++) {
            endsMs[i] = all().get(i + 1).atMs() + lagMs;
            for (History.Pause pause : pauses) {
                if (pause.worker().equals(worker) && pause.fromMs() <= endsMs[i]) {
                    endsMs[i] = Math.max(endsMs[i], pause.untilMs() + lagMs);
                }
            }
        }
        return endsMs;
    }
}
