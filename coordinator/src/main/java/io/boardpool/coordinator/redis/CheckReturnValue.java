package io.boardpool.coordinator.redis;

/** Makes it a compile error to ignore a method's result. Error Prone knows this annotation by its simple name. */
public @interface CheckReturnValue {}
