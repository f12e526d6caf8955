package io.boardpool.coordinator.membership;

/**
 * What a heartbeat brings back.
 *
 * @param secretsRevision changes whenever a secret does
 * @param activity changes as events are published and posts move on
 */
public record Heartbeat(Checkpoint checkpoint, String secretsRevision, String activity) {}
