package io.boardpool.testkit;

/** How a command ended, and what it wrote to standard output and standard error. */
public record Output(int exitCode, String out, String err) {}
