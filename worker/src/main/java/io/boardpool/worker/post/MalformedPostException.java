package io.boardpool.worker.post;

import java.util.function.Supplier;

/** A post that the pool will not take. The message says why, and what to change. */
public final class MalformedPostException extends Exception {
    MalformedPostException(String reason) {
        super(reason);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }

    /** Runs a parser, and turns its refusal into a reason that starts with {@code subject} and has no full stop. */
    static <T> T parsing(String subject, Supplier<T> parser) throws MalformedPostException {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new MalformedPostException(
                    subject + String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
        }
    }

    static void require(boolean holds, String otherwise) throws MalformedPostException {
        if (!holds) {
            throw new MalformedPostException(otherwise);
        }
    }
}
