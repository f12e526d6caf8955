package io.boardpool.worker.cli;

import io.boardpool.common.internal.Durations;
import java.time.Duration;
import java.util.function.Supplier;

/** A command cannot do what it was asked. The message is one line that says what to change. */
final class UsageException extends RuntimeException {
    UsageException(String message) {
        super(message);
    }

    static void require(boolean condition, String message) {
        if (!condition) {
            throw new UsageException(message);
        }
    }

    /** Runs a parser, and turns its refusal into a message that starts with {@code subject}. */
    static <T> T parsing(String subject, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new UsageException(subject + e.getMessage());
        }
    }

    static void atLeast(String flag, int value, int least) {
        require(value >= least, flag + " is " + value + ". Use at least " + least + ".");
    }

    static void atLeast(String flag, Duration value, Duration least) {
        require(
                value.compareTo(least) >= 0,
                flag + " is " + Durations.format(value) + ". Use at least " + Durations.format(least) + ".");
    }
}
