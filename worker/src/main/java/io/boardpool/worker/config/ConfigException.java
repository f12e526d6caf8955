package io.boardpool.worker.config;

/** A mistake in a profile or a configuration. The message is one line that says where it is and what to change. */
public final class ConfigException extends RuntimeException {
    ConfigException(String file, int line, String advice) {
        super(file + ", line " + line + ": " + advice);
    }
}
