package io.boardpool.coordinator.mail;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.util.UUID;

/** One caller's look at the mail that a secret opens. All workers share what one of them has read. */
public final class Mailbox {
    private static final int LARGEST = 1 << 20;
    private static final Script OPEN = Script.load("mail/open");
    private static final Script CLOSE = Script.load("mail/close");

    public sealed interface Found {
        /** No mail has come since the board gave this answer. */
        record Stored(String body) implements Found {}

        /** This caller reads the board, and then calls {@link #store}, {@link #refuse} or {@link #abandon}. */
        record MustRead(String stamp) implements Found {}

        /** The board has just refused such a read. */
        record Refused(String why) implements Found {}

        /** Another caller reads the board. Open the mailbox again shortly. */
        record BeingRead() implements Found {}
    }

    private final BoardRedis redis;
    private final String box;
    private final String caller = UUID.randomUUID().toString();

    public Mailbox(BoardRedis redis, String secret) {
        this.redis = redis;
        this.box = Digests.of("mailbox", secret);
    }

    /** For the leader, when it knows all that has happened on the board until now. */
    public static PollUpdate watched(PollState state, boolean mayHaveMail) {
        PollUpdate update = new PollUpdate().set("mail_watched_ms", state.nowMs());
        return mayHaveMail ? update.set("mail_stamp", UUID.randomUUID()) : update;
    }

    public Found open() {
        ScriptReply reply = redis.run(OPEN, args());
        return switch (reply.verdict()) {
            case "stored" -> new Found.Stored(reply.fields().required("body"));
            case "read" -> new Found.MustRead(reply.fields().required("stamp"));
            case "refused" -> new Found.Refused(reply.fields().required("why"));
            case "wait" -> new Found.BeingRead();
            default -> throw reply.unexpected();
        };
    }

    /** A body that is too large is not kept. */
    public void store(Found.MustRead read, String body) {
        redis.run(
                        CLOSE,
                        args().with("stamp", read.stamp())
                                .with("body", body.getBytes(UTF_8).length <= LARGEST ? body : null))
                .expect("closed");
    }

    /** For a minute, callers get this in place of a read. */
    public void refuse(String why) {
        redis.run(CLOSE, args().with("refusal", why)).expect("closed");
    }

    public void abandon() {
        redis.run(CLOSE, args()).expect("closed");
    }

    private ScriptArgs args() {
        return new ScriptArgs().with("box", box).with("caller", caller);
    }
}
