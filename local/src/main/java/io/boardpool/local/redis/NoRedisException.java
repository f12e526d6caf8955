package io.boardpool.local.redis;

/** No Redis could be found or started. The message is one line that says what to do. */
public final class NoRedisException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public NoRedisException(String message) {
        super(message);
    }

    public NoRedisException(String message, Throwable cause) {
        super(message, cause);
    }
}
