package io.boardpool.coordinator.outbox;

/**
 * The board's answer to a post as it came, for the caller that waits for it. It may hold a secret.
 *
 * @param headers a JSON object of lists, or empty if they were not kept
 */
public record RawResponse(String headers, String body) {}
