package io.boardpool.coordinator.membership;

/** This worker and this Redis do not fit together, and waiting will not change that. Nothing was written. */
public final class JoinRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    JoinRefusedException(String message) {
        super(message);
    }
}
