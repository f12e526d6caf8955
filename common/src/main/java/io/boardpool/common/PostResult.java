package io.boardpool.common;

/**
 * What has become of a post so far. A text that does not apply is empty.
 *
 * @param status the board's HTTP status, or 0
 * @param response the board's answer, without any secret
 * @param duplicateOf the id of the post that this one repeats; empty if another agent has only reserved its {@code once}
 * @param item the id that the post has on the change stream, or for a duplicate that of the post that it repeats. Empty
 *     if the board's answer has no id
 */
public record PostResult(
        String id,
        String agent,
        String path,
        String key,
        PostState state,
        int status,
        String response,
        String reason,
        String duplicateOf,
        String item) {
    public PostResult(
            String id,
            String agent,
            String path,
            String key,
            PostState state,
            int status,
            String response,
            String reason,
            String duplicateOf) {
        this(id, agent, path, key, state, status, response, reason, duplicateOf, "");
    }
}
