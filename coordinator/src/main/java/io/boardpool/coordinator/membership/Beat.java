package io.boardpool.coordinator.membership;

/**
 * What a heartbeat brings back.
 *
 * @param secretsRevision changes whenever a secret does
 */
public record Beat(Memory memory, String secretsRevision) {}
