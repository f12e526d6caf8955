package io.boardpool.coordinator.outbox;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The open posts as a person goes through them: in pages, and counted by agent. No call reads them all. */
public record Backlog(BoardRedis redis) {
    private static final Script LIST = Script.load("outbox/list_for_person");
    private static final Script COUNT = Script.load("outbox/count_open");
    private static final Pattern PLACE = Pattern.compile("([0-9]{1,18}):(.+)");
    private static final int AGENTS_PER_STEP = 100;

    /**
     * One page of a listing that has {@code total} posts.
     *
     * @param next the {@code after} of the next page, also once these posts have left; empty on the last page
     */
    public record Slice(List<StoredPost> posts, long total, String next) {}

    /**
     * One agent's admitted posts.
     *
     * @param queued those that wait for their turn, are being sent or are in doubt
     * @param givenUp those that are failed or unknown
     */
    public record OpenCounts(String agent, long queued, long inReview, long givenUp) {
        public static final OpenCounts NONE = new OpenCounts("", 0, 0, 0);
    }

    /** The posts that wait for review, the first to expire first. {@code after} is empty for the first page. */
    public Slice inReview(int most, String after) {
        return list("review", most, after);
    }

    /** The failed and unknown posts, in the order in which they were given up. */
    public Slice givenUp(int most, String after) {
        return list("attention", most, after);
    }

    /** The posts of {@link Outbox#open}. */
    public Slice open(String agent, int most, String after) {
        Outbox.Page page = new Outbox(redis).open(agent, most + 1, after);
        List<StoredPost> posts = page.posts().stream().limit(most).toList();
        return new Slice(
                posts,
                page.total(),
                page.posts().size() > most ? posts.get(most - 1).id() : "");
    }

    public long countInReview() {
        return redis.call(Key.REVIEW, RedisClusterCommands::zcard);
    }

    /** Has no entry for an agent without open posts. {@code agent} is empty for all agents. */
    public List<OpenCounts> counts(String agent) {
        // A listing rebuilds the index if it is out of date.
        new Outbox(redis).open("", 1);
        List<OpenCounts> counts = new ArrayList<>();
        String after = null;
        do {
            ScriptArgs args = new ScriptArgs()
                    .with("agent", agent.isEmpty() ? null : agent)
                    .with("count", AGENTS_PER_STEP)
                    .with("after", after);
            ScriptReply reply = redis.run(COUNT, args).expect("counts");
            reply.rows().stream().map(Backlog::decode).forEach(counts::add);
            after = reply.fields().optional("next").orElse(null);
        } while (after != null);
        return counts;
    }

    private Slice list(String set, int most, String after) {
        ScriptArgs args = new ScriptArgs().with("set", set).with("count", most);
        Matcher place = PLACE.matcher(after);
        if (place.matches()) {
            args.with("after_score", place.group(1)).with("after_id", place.group(2));
        }
        ScriptReply reply = redis.run(LIST, args).expect("posts");
        Fields page = reply.fields();
        return new Slice(
                reply.rows().stream().map(StoredPost::decode).toList(),
                page.requiredNumber("total"),
                page.optional("next_id")
                        .map(id -> page.required("next_score") + ":" + id)
                        .orElse(""));
    }

    private static OpenCounts decode(Fields row) {
        return new OpenCounts(
                row.required("agent"),
                row.requiredNumber("queued"),
                row.requiredNumber("in_review"),
                row.requiredNumber("given_up"));
    }
}
