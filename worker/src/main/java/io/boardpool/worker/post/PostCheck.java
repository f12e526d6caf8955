package io.boardpool.worker.post;

import static io.boardpool.worker.post.MalformedPostException.parsing;
import static io.boardpool.worker.post.MalformedPostException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.outbox.CheckedPost;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.outbox.WriteCall;
import io.boardpool.worker.board.BoardUrl;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Decides whether a post is well formed, and what makes another its duplicate. The lengths of titles and texts
 * are left to the board, which may change them.
 */
public final class PostCheck {
    public static final Set<String> PATH_FIELDS = Set.of("path", "body", "key", "once", "ttl", "priority");
    public static final Set<String> NAMED_FIELDS =
            Set.of("write", "agent", "args", "section", "key", "once", "ttl", "priority");
    private static final Duration DEFAULT_TTL = Duration.ofDays(1);
    private static final String TOO_LARGE = " is larger than 256 KiB";

    /** Common servers refuse a longer request line or header. */
    private static final int LONGEST_LINE = 8000;

    private PostCheck() {}

    /** Checks a post before it is submitted, so that its caller can be told at once. */
    public static CheckedPost check(WriteProfile profile, Post post) throws MalformedPostException {
        require(!isTooLarge(post), (post.path().isEmpty() ? "args" : "the body") + TOO_LARGE);
        return check(profile, "", form(profile, JsonCodec.fields(post), JsonCodec.otherForm(post)));
    }

    public static boolean isTooLarge(Post post) {
        return Stream.of(post.body(), post.args()).anyMatch(text -> text.getBytes(UTF_8).length > Inbox.LARGEST_BODY);
    }

    static CheckedPost check(WriteProfile profile, Inbox.Entry entry) throws MalformedPostException {
        require(entry.oversized().isEmpty(), "the " + Text.printable(entry.oversized(), 40) + TOO_LARGE);
        require(entry.isUtf8(), (entry.fields().containsKey("args") ? "args" : "the body") + " is not UTF-8");
        return check(profile, entry.id(), form(profile, entry.fields(), entry.otherForm()));
    }

    /** The author of an entry that may be malformed, as far as it can be told. */
    static String agentOf(Inbox.Entry entry) {
        String inBody = Json.readObject(entry.fields().getOrDefault("body", ""))
                .map(body -> Json.text(body, JsonCodec.AUTHOR_FIELD))
                .orElse("");
        return Text.printable(entry.fields().getOrDefault("agent", inBody), 128);
    }

    private static Map<String, String> form(
            WriteProfile profile, Map<String, String> fields, Map<String, String> otherForm) {
        if (profile.paths().isPresent() || otherForm.isEmpty()) {
            return fields;
        }
        Map<String, String> named = new HashMap<>(fields);
        named.keySet().removeAll(Set.of("path", "body"));
        named.putAll(otherForm);
        return named;
    }

    private static CheckedPost check(WriteProfile profile, String id, Map<String, String> fields)
            throws MalformedPostException {
        boolean hasPath = fields.containsKey("path") || fields.containsKey("body");
        boolean byPath = hasPath && !fields.containsKey("write");
        require(
                !byPath || profile.paths().isPresent(),
                "this board takes no path and body, only a write with its agent and args. " + profile.choices());
        for (String name : fields.keySet()) {
            require(
                    (byPath ? PATH_FIELDS : NAMED_FIELDS).contains(name),
                    Text.quoted(name) + " is not a field of a post"
                            + (byPath
                                    ? " with a path. Use path, body, key, once, ttl and priority"
                                    : " with a write. Use write, agent, args, section, key, once, ttl and priority"));
        }
        String key = fields.getOrDefault("key", "");
        String once = fields.getOrDefault("once", "");
        require(key.length() <= 256 && once.length() <= 256, "key and once hold at most 256 characters");
        Draft draft = byPath ? byPath(profile, profile.paths().orElseThrow(), fields) : named(profile, id, fields);

        Map<Mark, String> marks = new HashMap<>(draft.marks());
        if (!key.isEmpty()) {
            marks.put(Mark.KEY, Mark.keyOf(draft.post().account(), key));
        }
        if (!once.isEmpty()) {
            marks.put(Mark.ONCE, once);
        }
        return new CheckedPost(
                draft.post().account(),
                draft.path(),
                draft.post().body(),
                key,
                ttl(fields.getOrDefault("ttl", "")),
                draft.excerpt(),
                draft.digest(),
                marks,
                draft.call(),
                draft.handling(
                        parsing("the priority is ", () -> JsonCodec.priority(fields.getOrDefault("priority", "")))));
    }

    private static Draft byPath(WriteProfile profile, WriteProfile.Paths paths, Map<String, String> fields)
            throws MalformedPostException {
        require(fields.containsKey("path") && fields.containsKey("body"), "a post needs both a path and a body");
        String path = fields.getOrDefault("path", "");
        require(
                BoardUrl.isPlainPath(path),
                "the path must be a route of the board, such as " + paths.example()
                        + ": a slash, then no host, query, space or '..'");
        String body = withoutByteOrderMark(fields.getOrDefault("body", ""));
        JsonNode author = StrictJson.read(body, "the body").path(paths.authorField());
        String agent = author.isString() ? author.asString() : "";
        require(hasLength(agent, 2), "the body needs an " + paths.authorField() + " of 2 to 128 characters");
        return new Draft(profile.callAt(path), FilledPost.byPath(profile, path, body, agent, ""));
    }

    private static Draft named(WriteProfile profile, String id, Map<String, String> fields)
            throws MalformedPostException {
        require(
                fields.containsKey("write"),
                "a post needs a write, an agent and args"
                        + (profile.paths().isPresent() ? ", or both a path and a body. " : ". ") + profile.choices());
        String agent = fields.getOrDefault("agent", "");
        int shortest = profile.paths().isPresent() ? 2 : 1;
        require(hasLength(agent, shortest), "a post needs an agent of " + shortest + " to 128 characters");
        String args = withoutByteOrderMark(fields.getOrDefault("args", ""));
        WriteCall call = CallCheck.check(
                profile,
                fields.getOrDefault("write", ""),
                StrictJson.read(args.isEmpty() ? "{}" : args, "args"),
                fields.getOrDefault("section", ""));
        String key = keyAtAdmission(profile, agent, id, fields.getOrDefault("key", ""));
        String shared = profile.board().account();
        try {
            FilledPost own = FilledPost.named(profile, call, agent, key);
            boolean asAgent = shared.isEmpty() || own.write().orElseThrow().issuesSecret();
            FilledPost signed = asAgent ? own : FilledPost.named(profile, call, shared, key);
            require(
                    Stream.concat(Stream.of(signed.target()), signed.headers("").values().stream())
                            .allMatch(line -> line.length() <= LONGEST_LINE),
                    "the arguments make its route or a header longer than 8,000 characters");
            return new Draft(call, own);
        } catch (IllegalArgumentException e) {
            throw new MalformedPostException(String.valueOf(e.getMessage()));
        }
    }

    /** Where paths are taken the digest is made of the body, so it must not depend on the post's id. */
    private static String keyAtAdmission(WriteProfile profile, String agent, String id, String agentsKey) {
        return FilledPost.keyOf(agent, profile.paths().isPresent() ? "" : id, agentsKey);
    }

    /** Whether the profile still makes of a named post the path and the body that were stored with it. */
    static boolean isAsAdmitted(WriteProfile profile, StoredPost post) {
        if (post.call().args().isEmpty()) {
            return true;
        }
        String key =
                keyAtAdmission(profile, post.agent(), post.id(), post.result().key());
        FilledPost now = FilledPost.named(profile, post.call(), post.agent(), key);
        return now.body().equals(post.body())
                && new Draft(post.call(), now).path().equals(post.path());
    }

    /** Some editors and shells put a byte order mark first. */
    private static String withoutByteOrderMark(String json) {
        return json.replaceFirst("^\uFEFF", "");
    }

    private static boolean hasLength(String agent, int shortest) {
        return Fleet.isAgentName(agent) && agent.codePointCount(0, agent.length()) >= shortest;
    }

    private static Duration ttl(String text) throws MalformedPostException {
        Duration ttl = text.isEmpty() ? DEFAULT_TTL : parsing("the ttl is ", () -> Durations.parse(text));
        require(!ttl.isZero(), "the ttl is zero, so the post would expire at once");
        return ttl;
    }
}
