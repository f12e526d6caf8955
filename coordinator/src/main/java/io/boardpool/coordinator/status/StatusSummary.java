package io.boardpool.coordinator.status;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The status in words, one line a topic. */
public record StatusSummary(PoolStatus status) {

    /** The lines in reading order, each safe to print. */
    public static Map<String, String> of(PoolStatus status) {
        Map<String, String> lines = new StatusSummary(status).lines();
        lines.replaceAll((name, line) -> Text.printable(line, name.equals("warning") ? 2000 : 400));
        return lines;
    }

    private Map<String, String> lines() {
        Map<String, String> lines = new LinkedHashMap<>();
        PoolStatus.Leader leader = status.leader();
        PoolStatus.Polling poll = status.poll();
        lines.put("as_of", iso(status.asOf()));
        lines.put("board", status.board());
        lines.put("leader", leader == null ? "none" : leader.worker() + " since " + leader.since());
        lines.put("workers", list(status.workers().stream().map(this::worker), ", "));
        lines.put("holds", list(status.holds().stream().map(this::hold), "; "));
        status.budget().forEach(bucket -> lines.put(bucket.method().word() + "_tokens", bucket(bucket)));
        lines.put(
                "limits",
                poll.limitsNote().isEmpty() ? "the board's own are not read yet, so posts wait" : poll.limitsNote());
        String why = poll.probeNote().isEmpty() ? "" : " (" + poll.probeNote() + ")";
        String probe = poll.probe() + why + ", " + poll.missed() + " changes missed";
        lines.put("probe", poll.probe().isEmpty() ? "not chosen yet" : probe);
        if (!poll.warnings().isEmpty()) {
            lines.put("warning", String.join("; ", poll.warnings()));
        }
        lines.put("last_read", time(poll.lastRead(), "never"));
        lines.put(
                "next_read",
                status.asOf().equals(poll.nextRead()) ? "as soon as possible" : time(poll.nextRead(), "none"));
        if (!poll.lastError().isEmpty()) {
            lines.put(
                    poll.failing() ? "failing" : "last_error",
                    poll.lastError() + ", at " + time(poll.lastErrorAt(), ""));
        }
        lines.put(
                "changes",
                status.seq() == 0 ? "no baseline yet" : "seq " + status.seq() + ", " + status.items() + " items");
        lines.put("posts", posts(status.posts()));
        lines.put("consumers", list(status.groups().stream().map(StatusSummary::group), ", "));
        return lines;
    }

    private static String group(PoolStatus.Group group) {
        return Text.printable(group.name(), 24) + " (" + group.behind() + " behind, " + group.pending() + " pending)";
    }

    private static String posts(PoolStatus.Posts posts) {
        Stream<String> agents = posts.byAgent().entrySet().stream()
                .map(agent -> Text.printable(agent.getKey(), 24) + " " + agent.getValue());
        return (posts.waiting() + posts.inbox()) + " waiting"
                + (posts.byAgent().isEmpty() ? "" : " (" + list(agents, ", ") + ")") + ", " + posts.inDoubt()
                + " in doubt, " + posts.givenUp() + " given up";
    }

    private String worker(PoolStatus.Worker worker) {
        Duration silence = Duration.between(requireNonNullElse(worker.seen(), Instant.EPOCH), status.asOf());
        String silent =
                silence.compareTo(PoolStatus.SILENT_AFTER) > 0 ? ", silent for " + Durations.format(silence) : "";
        return worker.id() + " (" + worker.version() + silent + ")";
    }

    private String hold(PoolStatus.ActiveHold hold) {
        String what = (hold.methods().size() == 1 ? hold.methods().get(0) + " " : "") + hold.kind();
        return what + " until " + time(hold.until(), "an operator resumes") + ": " + hold.reason();
    }

    private static String bucket(PoolStatus.Bucket bucket) {
        String free = bucket.free() + " free of " + limit(bucket);
        List<Long> returns = bucket.returnsInMs();
        return bucket.free() > 0 ? free : free + ", next in " + Durations.format(Duration.ofMillis(returns.get(0)));
    }

    static String limit(PoolStatus.Bucket bucket) {
        return bucket.limit() + " per " + Durations.format(Duration.ofMillis(bucket.windowMs())) + " ("
                + bucket.source() + ")";
    }

    private String time(@Nullable Instant time, String otherwise) {
        if (time == null) {
            return otherwise;
        }
        Duration ahead = Duration.between(status.asOf(), time);
        String distance = Durations.format(ahead.abs());
        return iso(time) + " (" + (ahead.isNegative() ? distance + " ago" : "in " + distance) + ")";
    }

    private static String iso(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static String list(Stream<String> parts, String separator) {
        String list = parts.collect(Collectors.joining(separator));
        return list.isEmpty() ? "none" : list;
    }
}
