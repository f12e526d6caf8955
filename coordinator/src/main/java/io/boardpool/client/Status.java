package io.boardpool.client;

import java.util.List;

/**
 * The pool at one moment.
 *
 * @param running whether a worker is alive; without one, posts wait and no changes come
 * @param holds why requests to the board are held back, in words; empty if they are not
 * @param waitingPosts the posts of all agents that have no result yet
 * @param json all of the status, as {@code boardpool status --json} prints it
 */
public record Status(boolean running, List<String> holds, long waitingPosts, String json) {
    public Status {
        holds = List.copyOf(holds);
    }
}
