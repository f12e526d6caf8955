package io.boardpool.client;

/** Redis, or a worker, could not be used just now. The call may or may not have taken effect; trying again later is right. */
public final class PoolUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Public so that tests of an agent can throw one. */
    public PoolUnavailableException(String message) {
        super(message);
    }
}
