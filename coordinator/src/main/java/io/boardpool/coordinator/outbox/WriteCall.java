package io.boardpool.coordinator.outbox;

/**
 * Which of the profile's writes a post is, and where it goes. A text that does not apply is empty.
 *
 * @param args a JSON object. Empty for a post that came as a path and a body, which are sent as they are
 * @param thread the board's own id of the thread that it writes to
 */
public record WriteCall(String write, String args, String section, String thread) {
    public static final WriteCall NONE = new WriteCall("", "", "", "");
}
