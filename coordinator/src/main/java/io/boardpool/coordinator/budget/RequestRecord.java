package io.boardpool.coordinator.budget;

/**
 * How a request went.
 *
 * @param status the response's status, or 0 if none came
 * @param bytes the response body's size on the wire
 * @param error empty unless the exchange broke off
 * @param ended true if the request cannot reach the board any more: it was answered, or never written
 * @param succeeded true if the board answered in full, and not with a 429 or a 5xx
 */
public record RequestRecord(
        String caller, String path, int status, long bytes, String error, boolean ended, boolean succeeded) {}
