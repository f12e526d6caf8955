package io.boardpool.coordinator.membership;

/** This worker cannot join on this Redis, and waiting will not change that. Nothing was written. */
public final class JoinRefusedException extends RuntimeException {
    JoinRefusedException(String message) {
        super(message);
    }
}
