package io.boardpool.coordinator.outbox;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Turns what agents appended into posts, strictly in the order of the stream. Any number of workers may race. */
public final class Inbox {
    public static final int LARGEST_BODY = 256 * 1024;

    static final Comparator<String> BY_AGE = Comparator.<String, BigInteger>comparing(
                    id -> new BigInteger(id.substring(0, id.indexOf('-'))))
            .thenComparing(id -> new BigInteger(id.substring(id.indexOf('-') + 1)));

    private static final Script PEEK = Script.load("outbox/peek");
    private static final Script ADMIT = Script.load("outbox/admit");
    private static final Script ORDER_RETRY = Script.load("outbox/order_retry");
    private static final String FIELD = "field:";

    /**
     * An entry, as an agent wrote it.
     *
     * @param oversized the name of a field that is larger than any body may be, and so was cut; or empty
     * @param bodyIsUtf8 false if decoding changed the body
     */
    public record Entry(String id, Map<String, String> fields, String oversized, boolean bodyIsUtf8) {}

    /** The most posts that may be unfinished. */
    public record Bounds(int perAgent, int total) {}

    private final BoardRedis redis;

    public Inbox(BoardRedis redis) {
        this.redis = redis;
    }

    /** The first few entries. */
    public List<Entry> peek() {
        return redis.run(PEEK, new ScriptArgs().with("longest", LARGEST_BODY)).rows().stream()
                .map(Inbox::entry)
                .toList();
    }

    /** Returns false if another worker got there first. */
    public boolean admit(String id, CheckedPost post, Bounds bounds) {
        ScriptArgs args = new ScriptArgs()
                .with("body", post.body())
                .with("excerpt", post.excerpt())
                .with("digest", post.digest())
                .with("ttl", post.ttl())
                .with("agent_bound", bounds.perAgent())
                .with("total_bound", bounds.total());
        post.marks()
                .forEach((mark, value) ->
                        args.with("mark_" + mark.name().toLowerCase(Locale.ROOT), Digests.of(mark.name(), value)));
        return run(args, id, post.agent(), post.path(), post.key());
    }

    /** Gives a malformed entry its result. Returns false if another worker got there first. */
    public boolean reject(Entry entry, String agent, String reason) {
        return run(
                new ScriptArgs().with("malformed", reason),
                entry.id(),
                agent,
                Text.printable(entry.fields().getOrDefault("path", ""), 200),
                Text.printable(entry.fields().getOrDefault("key", ""), 256));
    }

    /** Carries out an entry whose one field is {@code retry}. Returns false if another worker got there first. */
    public boolean obeyRetry(Entry entry) {
        String post = Text.printable(entry.fields().getOrDefault("retry", ""), 64);
        return !redis.run(ORDER_RETRY, new ScriptArgs().with("id", entry.id()).with("post", post))
                .is("gone");
    }

    private boolean run(ScriptArgs args, String id, String agent, String path, String key) {
        return !redis.run(
                        ADMIT,
                        args.with("id", id)
                                .with("agent", agent)
                                .with("path", path)
                                .with("key", key))
                .is("gone");
    }

    private static Entry entry(Fields row) {
        Map<String, String> fields = new HashMap<>();
        row.all().forEach((name, value) -> {
            if (name.startsWith(FIELD)) {
                fields.put(name.substring(FIELD.length()), value);
            }
        });
        boolean utf8 = !row.has("body_sha1") || row.text("body_sha1").equals(Digests.sha1(row.text(FIELD + "body")));
        return new Entry(row.text("id"), fields, row.text("cut"), utf8);
    }
}
