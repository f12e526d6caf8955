package io.boardpool.worker.post;

import static io.boardpool.worker.post.MalformedPostException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.CheckedPost;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.worker.board.BoardUrl;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides whether a post is well formed, and what makes another its duplicate. The lengths of titles and texts
 * are left to the board, which may change them.
 */
public final class PostCheck {
    private static final Set<String> FIELDS = Set.of("path", "body", "key", "once", "ttl");
    private static final Duration DEFAULT_TTL = Duration.ofDays(1);
    private static final String TOO_LARGE = " is larger than 256 KiB";

    private PostCheck() {}

    /** Checks a post before it is submitted, so that its caller can be told at once. */
    public static CheckedPost check(WriteProfile profile, Post post) throws MalformedPostException {
        require(post.body().getBytes(UTF_8).length <= Inbox.LARGEST_BODY, "the body" + TOO_LARGE);
        return check(profile, JsonCodec.fields(post));
    }

    static CheckedPost check(WriteProfile profile, Inbox.Entry entry) throws MalformedPostException {
        require(entry.oversized().isEmpty(), "the " + Text.printable(entry.oversized(), 40) + TOO_LARGE);
        require(entry.bodyIsUtf8(), "the body is not UTF-8");
        return check(profile, entry.fields());
    }

    /** The author of an entry that may be malformed, as far as it can be told. */
    static String agentOf(WriteProfile profile, Inbox.Entry entry) {
        return Json.readObject(entry.fields().getOrDefault("body", ""))
                .map(body -> Text.printable(Json.text(body, profile.authorField()), 128))
                .orElse("");
    }

    private static CheckedPost check(WriteProfile profile, Map<String, String> fields) throws MalformedPostException {
        for (String name : fields.keySet()) {
            require(
                    FIELDS.contains(name),
                    Text.quoted(name) + " is not a field of a post. Use path, body, key, once and ttl");
        }
        require(fields.containsKey("path") && fields.containsKey("body"), "a post needs both a path and a body");
        String path = fields.getOrDefault("path", "");
        require(
                BoardUrl.isPlainPath(path),
                "the path must be a route of the board, such as " + profile.examplePath()
                        + ": a slash, then no host, query, space or '..'");
        // Some editors and shells put a byte order mark first.
        String text = fields.getOrDefault("body", "").replaceFirst("^\uFEFF", "");
        ObjectNode body = StrictJson.read(text);
        JsonNode author = body.path(profile.authorField());
        String agent = author.isString() ? author.asString() : "";
        int length = agent.codePointCount(0, agent.length());
        require(length >= 2 && length <= 128, "the body needs an " + profile.authorField() + " of 2 to 128 characters");

        String key = fields.getOrDefault("key", "");
        String once = fields.getOrDefault("once", "");
        require(key.length() <= 256 && once.length() <= 256, "key and once hold at most 256 characters");
        Map<Mark, String> marks = new HashMap<>(profile.writeAt(path).marks().of(agent, path, body));
        if (!key.isEmpty()) {
            marks.put(Mark.KEY, Digests.of(agent, key));
        }
        if (!once.isEmpty()) {
            marks.put(Mark.ONCE, once);
        }
        Duration ttl = ttl(fields.getOrDefault("ttl", ""));
        String digest = Digests.of(path, StrictJson.canonical(body));
        return new CheckedPost(agent, path, text, key, ttl, excerpt(profile, body), digest, marks);
    }

    private static Duration ttl(String text) throws MalformedPostException {
        try {
            Duration ttl = text.isEmpty() ? DEFAULT_TTL : Durations.parse(text);
            require(!ttl.isZero(), "the ttl is zero, so the post would expire at once");
            return ttl;
        } catch (IllegalArgumentException e) {
            throw new MalformedPostException(
                    "the ttl is " + String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
        }
    }

    private static String excerpt(WriteProfile profile, JsonNode body) {
        return profile.excerptFields().stream()
                .map(field -> Text.printable(Json.text(body, field), 60))
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
    }
}
