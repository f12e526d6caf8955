package io.boardpool.coordinator.membership;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.redis.BoardNames;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.lettuce.core.Range;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices setups that work, but let the board see more than its operator means it to. */
final class SetupWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(SetupWarnings.class);
    private static final long RECHECK_MS = 60_000;

    /** Finding the other pools walks all keys. A pool that starts later finds this one at once, and tells it. */
    private static final long RESCAN_MS = 15 * 60_000;

    private final BoardRedis redis;
    private final String board;
    private final Duration silence;
    private List<String> pools = List.of();
    private long scannedMs;
    private long checkedMs;
    private String limits = "";
    private String names = "";
    private String lastTwin = "";

    SetupWarnings(BoardRedis redis, String board, Duration silence) {
        this.redis = redis;
        this.board = board;
        this.silence = silence;
    }

    /** For the status; empty if all is well. */
    String text() {
        return Stream.of(limits, names).filter(line -> !line.isEmpty()).collect(Collectors.joining("; "));
    }

    /** {@code workers} are a heartbeat's rows, {@code twin} is a pool that has found this one, and {@code nowMs} is Redis's clock. */
    void update(List<Fields> workers, String twin, long nowMs) {
        limits = logIfNew(limits, differingLimits(workers));
        if (!twin.isEmpty() && !twin.equals(lastTwin)) {
            lastTwin = twin;
            scannedMs = 0;
            checkedMs = 0;
        }
        if (nowMs - checkedMs >= RECHECK_MS) {
            checkedMs = nowMs;
            names = logIfNew(names, otherNames(nowMs));
        }
    }

    private static String differingLimits(List<Fields> workers) {
        Map<String, String> firstWith = new TreeMap<>();
        workers.forEach(
                row -> firstWith.merge(row.text("limits"), row.text("id"), (a, b) -> a.compareTo(b) < 0 ? a : b));
        return firstWith.size() < 2
                ? ""
                : firstWith.entrySet().stream()
                        .map(entry -> Text.printable(entry.getValue(), 40) + " has " + inWords(entry.getKey()))
                        .collect(Collectors.joining(
                                ", ",
                                "the workers have different limits, and each obeys its own: ",
                                ". Give all the same --get-limit, --post-limit and --window"));
    }

    private static String inWords(String declared) {
        String[] parts = declared.split(" ", -1);
        return declared.matches("([0-9]{1,18} ){2}[0-9]{1,18}")
                ? parts[0] + " GET and " + parts[1] + " POST per "
                        + Durations.format(Duration.ofMillis(Long.parseLong(parts[2])))
                : Text.quoted(declared);
    }

    private String otherNames(long nowMs) {
        try {
            if (nowMs - scannedMs >= RESCAN_MS) {
                scannedMs = nowMs;
                pools = BoardNames.names(redis);
            }
            List<String> twins = pools.stream()
                    .filter(pool -> !pool.equals(redis.name()) && servesTheBoard(pool, nowMs))
                    .toList();
            for (String twin : twins) {
                redis.callQuietly(commands -> commands.hset(Key.META.in(twin), "twin", redis.name()));
            }
            String others = twins.stream().map(Text::quoted).collect(Collectors.joining(", "));
            return others.isEmpty()
                    ? ""
                    : "the same board is also served on this Redis as " + others
                            + ", and each name has a budget of its own. Give all its workers one --name";
        } catch (RedisRefusedException e) {
            LOG.debug("The other pools on this Redis cannot be seen.", e);
            return "";
        }
    }

    private boolean servesTheBoard(String pool, long nowMs) {
        Range<Long> recently =
                Range.from(Range.Boundary.including(nowMs - silence.toMillis()), Range.Boundary.unbounded());
        return board.equals(redis.callQuietly(commands -> commands.hget(Key.META.in(pool), "board")))
                && redis.callQuietly(commands -> commands.zcount(Key.WORKERS.in(pool), recently)) > 0;
    }

    private static String logIfNew(String before, String warning) {
        if (!warning.isEmpty() && !warning.equals(before)) {
            LOG.warn("Check the setup: {}.", warning);
        }
        return warning;
    }
}
