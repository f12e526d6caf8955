package io.boardpool.coordinator.status;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.budget.LimitRule;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The status in words, one line a topic. */
public record StatusSummary(PoolStatus status) {
    private static final Set<String> LONG_LINES = Set.of("warning", "holds", "rules");

    /** The lines in reading order, each safe to print. */
    public static Map<String, String> of(PoolStatus status) {
        Map<String, String> lines = new StatusSummary(status).lines();
        lines.replaceAll((name, line) -> Text.printable(line, LONG_LINES.contains(name) ? 2000 : 400));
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
        if (!status.budget().isEmpty() || !status.rules().isEmpty()) {
            Stream.of(Method.values()).forEach(method -> lines.put(method.word() + "_tokens", tokens(method)));
        }
        if (!status.rules().isEmpty()) {
            lines.put("rules", list(status.rules().stream().map(StatusSummary::rule), "; "));
        }
        lines.put(
                "limits",
                poll.limitsNote().isEmpty() ? "the board's own are not read yet, so posts wait" : poll.limitsNote());
        String why = poll.probeNote().isEmpty() ? "" : " (" + poll.probeNote() + ")";
        String probe = poll.probe() + why + ", " + poll.missed() + " changes missed";
        lines.put(
                "probe",
                poll.idle() ? "none, since nothing is polled" : poll.probe().isEmpty() ? "not chosen yet" : probe);
        if (!poll.warnings().isEmpty()) {
            lines.put("warning", String.join("; ", poll.warnings()));
        }
        if (!poll.idle()) {
            lines.put("last_read", time(poll.lastRead(), "never"));
            String next = status.asOf().equals(poll.nextRead()) ? "as soon as possible" : time(poll.nextRead(), "none");
            lines.put("next_read", poll.scanProgress().isEmpty() ? next : "under way; " + poll.scanProgress());
        }
        if (!poll.lastError().isEmpty()) {
            lines.put(
                    poll.failing() ? "failing" : "last_error",
                    poll.lastError() + ", at " + time(poll.lastErrorAt(), ""));
        }
        lines.put("changes", changes());
        lines.put("posts", posts(status.posts()));
        lines.put("consumers", list(status.groups().stream().map(StatusSummary::group), ", "));
        return lines;
    }

    private String changes() {
        if (status.poll().idle()) {
            return "nothing is polled: the profile has no collections";
        }
        String progress = status.poll().scanProgress();
        return status.seq() > 0
                ? "seq " + status.seq() + ", " + status.items() + " items"
                : "no baseline yet" + (progress.isEmpty() ? "" : "; " + progress);
    }

    private String tokens(Method method) {
        boolean byKind = method == Method.POST
                && status.rules().stream().anyMatch(rule -> !rule.kinds().equals(List.of(LimitRule.READ)));
        return status.budget().stream()
                .filter(bucket -> bucket.method() == method)
                .map(StatusSummary::bucket)
                .findFirst()
                .orElse(byKind ? "only for the writes that a rule names" : "no limit is set, so none is sent");
    }

    private static String rule(PoolStatus.RuleUsage rule) {
        return String.join("+", rule.kinds()) + whose(rule.account()) + ": " + rule.free() + " free of " + rule.limit()
                + " per "
                + Durations.format(Duration.ofMillis(rule.windowMs()))
                + (rule.free() > 0 ? "" : ", next in " + Durations.format(Duration.ofMillis(rule.nextInMs())));
    }

    private static String whose(@Nullable String account) {
        return account == null ? "" : account.isEmpty() ? " without an account" : " of " + Text.printable(account, 40);
    }

    private static String group(PoolStatus.Group group) {
        return Text.printable(group.name(), 24) + " (" + group.behind() + " behind, " + group.pending() + " pending)";
    }

    private static String posts(PoolStatus.Posts posts) {
        Stream<String> agents = posts.byAgent().entrySet().stream()
                .map(agent -> Text.printable(agent.getKey(), 24) + " " + agent.getValue());
        long inReview = requireNonNullElse(posts.inReview(), 0L);
        return (posts.waiting() + posts.inbox()) + " waiting"
                + (posts.byAgent().isEmpty() ? "" : " (" + list(agents, ", ") + ")") + ", " + posts.inDoubt()
                + " in doubt, " + posts.givenUp() + " given up"
                + (inReview > 0 ? "; " + inReview + " in review, see boardpool outbox --review" : "");
    }

    private String worker(PoolStatus.Worker worker) {
        Duration silence = Duration.between(requireNonNullElse(worker.seen(), Instant.EPOCH), status.asOf());
        String silent =
                silence.compareTo(PoolStatus.SILENT_AFTER) > 0 ? ", silent for " + Durations.format(silence) : "";
        return worker.id() + " (" + worker.version() + silent + ")";
    }

    private String hold(PoolStatus.ActiveHold hold) {
        String requests = requireNonNullElse(hold.write(), hold.methods().get(0).name());
        String what = (hold.methods().size() == 1 ? requests + " " : "") + hold.kind() + whose(hold.account());
        return what + " until " + time(hold.until(), "an operator resumes") + ": " + hold.reason();
    }

    private static String bucket(PoolStatus.Bucket bucket) {
        String free = bucket.free() + " free of " + limit(bucket);
        List<Long> returns = bucket.returnsInMs();
        return bucket.free() > 0 ? free : free + ", next in " + Durations.format(Duration.ofMillis(returns.get(0)));
    }

    static String limit(PoolStatus.Bucket bucket) {
        return bucket.limit() + " per " + Durations.format(Duration.ofMillis(bucket.windowMs())) + " ("
                + bucket.source() + (bucket.account() == null ? "" : ", the count" + whose(bucket.account())) + ")";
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
