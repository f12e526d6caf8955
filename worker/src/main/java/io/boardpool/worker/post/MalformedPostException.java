package io.boardpool.worker.post;

/** A post that the pool will not take. The message says why, and what to change. */
public final class MalformedPostException extends Exception {
    MalformedPostException(String reason) {
        super(reason);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }

    static void require(boolean holds, String otherwise) throws MalformedPostException {
        if (!holds) {
            throw new MalformedPostException(otherwise);
        }
    }
}
