package io.boardpool.coordinator.redis;

import io.boardpool.common.internal.Ticker;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One answer to {@code INFO}. Hosted servers leave fields out, and one that refuses the command gives none.
 *
 * @param askedNanos and {@code answeredNanos} are on {@link Ticker#SYSTEM}
 */
public record ServerInfo(Fields fields, long askedNanos, long answeredNanos) {
    private static final Pattern REFUSAL = Pattern.compile("^(NOPERM|ERR unknown command)");
    private static final Pattern RUN_ID = Pattern.compile("(?!0+$)[\\w-]{16,64}");

    static ServerInfo read(RedisCommands<String, String> server) {
        long asked = Ticker.SYSTEM.nanos();
        Fields fields = new Fields(Map.of());
        try {
            fields = parse(server.info());
        } catch (RedisCommandExecutionException e) {
            if (!REFUSAL.matcher(RedisUnavailableException.rootOf(e)).find()) {
                throw e;
            }
        }
        return new ServerInfo(fields, asked, Ticker.SYSTEM.nanos());
    }

    private static Fields parse(String info) {
        return new Fields(info.lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> first)));
    }

    public boolean wasRefused() {
        return fields.all().isEmpty();
    }

    /** Empty also for a placeholder, such as 0. */
    public Optional<String> runId() {
        return fields.optional("run_id").filter(RUN_ID.asMatchPredicate());
    }

    /** 0 if there is no limit, or none is known. */
    long maxBytes() {
        return fields.numberOr("maxmemory", 0);
    }

    boolean isFull() {
        return maxBytes() > 0
                && fields.numberOr("used_memory", 0) - fields.numberOr("mem_not_counted_for_evict", 0) > maxBytes();
    }

    boolean isPrimary() {
        return fields.textOr("role", "").equals("master");
    }

    /** It changes with each start and each promotion. */
    public String replicationId() {
        return fields.textOr("master_replid", "");
    }

    /** For how long it has been a primary at least. It can only tell if it has never been a replica. */
    Duration primaryFor() {
        boolean neverReplica = fields.numberOr("second_repl_offset", 0) == -1
                && fields.numberOr("total_net_repl_input_bytes", -1) == 0;
        // The uptime is the difference of two times that are both rounded down.
        return Duration.ofSeconds(neverReplica ? Math.max(0, fields.numberOr("uptime_in_seconds", 0) - 1) : 0);
    }

    /** The latest that the server's clock can have shown at a time of {@link Ticker#SYSTEM}. */
    Optional<Long> clockMsAt(long nanos) {
        long micros = fields.numberOr("server_time_usec", 0);
        return micros == 0 ? Optional.empty() : Optional.of((micros + (nanos - askedNanos) / 1000) / 1000 + 1);
    }
}
