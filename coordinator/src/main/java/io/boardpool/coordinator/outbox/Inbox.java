package io.boardpool.coordinator.outbox;

import io.boardpool.common.Priority;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.StreamIds;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns what agents appended into posts, strictly in the order of the stream. Any number of workers may race: the
 * methods that take an entry return false if another worker has taken it.
 */
public record Inbox(BoardRedis redis, Supplier<Fleet> fleet) {
    public static final int LARGEST_BODY = 256 * 1024;

    private static final Script PEEK = Script.load("outbox/peek");
    private static final Script ADMIT = Script.load("outbox/admit");
    private static final Script ORDER = Script.load("outbox/order_from_inbox");
    private static final Set<String> ORDERS = Set.of("retry", "approve", "cancel");
    private static final String FIELD_PREFIX = "field:";
    private static final String OTHER_FORM_PREFIX = "named:";

    /**
     * An entry, as an agent wrote it.
     *
     * @param oversized the name of a field that is larger than any body may be, and so was cut; or empty
     * @param isUtf8 false if decoding changed the body or the arguments
     * @param otherForm the named write that stands for its path and body on a board that takes no paths; or empty
     */
    public record Entry(
            String id, Map<String, String> fields, String oversized, boolean isUtf8, Map<String, String> otherForm) {
        /** Whether it is no post, but an operator's order to retry, approve or cancel one. */
        public boolean isOrder() {
            return fields.size() == 1 && ORDERS.containsAll(fields.keySet());
        }

        private String printable(String field, int most) {
            return Text.printable(fields.getOrDefault(field, ""), most);
        }
    }

    /** The most posts that may be unfinished, and the most replies in a thread. */
    public record Bounds(int perAgent, int total, ReplyLimit replies) {}

    /** The first few entries. */
    public List<Entry> peek() {
        return redis.run(PEEK, new ScriptArgs().with("largest_body", LARGEST_BODY)).expect("entries").rows().stream()
                .map(Inbox::decode)
                .toList();
    }

    public boolean admit(String id, CheckedPost post, Bounds bounds) {
        CheckedPost.Handling handling = post.handling();
        ScriptArgs args = postArgs(post.agent(), post.path(), post.key())
                .with("write", unlessEmpty(post.call().write()))
                .with("args", unlessEmpty(post.call().args()))
                .with("section", unlessEmpty(post.call().section()))
                .with("thread", unlessEmpty(post.call().thread()))
                .with("first", handling.first() ? 1 : null)
                .with("as_agent", handling.asAgent() ? 1 : null)
                .with("on_doubt", handling.onDoubt() == OnDoubt.LOOK ? null : handling.onDoubt())
                .with("content", unlessEmpty(handling.content()))
                .with("shared_account", handling.sharedAccount())
                .with(
                        "priority",
                        handling.priority() == Priority.NORMAL
                                ? null
                                : handling.priority().word())
                .with("review", fleet.get().of(post.agent()).review() ? "pending" : null)
                .with("in_thread", unlessEmpty(handling.repliesTo()))
                .with("opens", handling.opensThread() ? 1 : null)
                .with("body", post.body())
                .with("excerpt", post.excerpt())
                .with("digest", post.digest())
                .with("ttl", post.ttl())
                .with("agent_bound", bounds.perAgent())
                .with("total_bound", bounds.total());
        post.marks()
                .forEach((mark, value) ->
                        args.with("mark_" + mark.name().toLowerCase(Locale.ROOT), mark.nameFor(value)));
        return take(ADMIT, id, bounds.replies().addTo(args, handling.repliesTo()));
    }

    /** Gives a malformed entry its result. */
    public boolean reject(Entry entry, String agent, String reason) {
        ScriptArgs args = postArgs(agent, entry.printable("path", 200), entry.printable("key", 256));
        return take(ADMIT, entry.id(), args.with("malformed", reason));
    }

    public boolean carryOut(Entry entry) {
        String order = entry.fields().keySet().iterator().next();
        String post = entry.printable(order, 64);
        ScriptArgs args = new ScriptArgs()
                .with("order", order)
                .with("given", post)
                .with("post", StreamIds.isValid(post) ? post : "");
        return take(ORDER, entry.id(), args);
    }

    private boolean take(Script script, String id, ScriptArgs args) {
        return redis.run(script, args.with("id", id)).either("taken", "not_first");
    }

    private ScriptArgs postArgs(String agent, String path, String key) {
        return new ScriptArgs()
                .with("agent", agent)
                .with("path", path)
                .with("key", key)
                .with("named", fleet.get().of(agent).named() ? 1 : null);
    }

    private static @Nullable String unlessEmpty(String text) {
        return text.isEmpty() ? null : text;
    }

    private static Entry decode(Fields row) {
        Map<String, String> fields = withPrefix(row, FIELD_PREFIX);
        boolean isUtf8 = withPrefix(row, "sha1:").entrySet().stream()
                .allMatch(sum -> sum.getValue().equals(Digests.sha1(fields.getOrDefault(sum.getKey(), ""))));
        return new Entry(
                row.required("id"), fields, row.textOr("oversized", ""), isUtf8, withPrefix(row, OTHER_FORM_PREFIX));
    }

    private static Map<String, String> withPrefix(Fields row, String prefix) {
        Map<String, String> fields = new HashMap<>();
        row.all().forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                fields.put(name.substring(prefix.length()), value);
            }
        });
        return fields;
    }
}
