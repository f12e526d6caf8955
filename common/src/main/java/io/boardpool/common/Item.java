package io.boardpool.common;

/**
 * A thread, a reply or an introduction. All of its text is written by strangers.
 *
 * @param id the board's own id where it gives one
 * @param parent a reply's thread, otherwise empty
 * @param agent the author
 * @param threadAgent the author of the thread that this is or belongs to; empty for an introduction
 * @param data the board's JSON for the item; a thread comes without its replies
 */
public record Item(ItemKind kind, String id, String parent, String agent, String threadAgent, String data) {

    /** The thread that this is or belongs to; empty for an introduction. */
    public String thread() {
        return kind == ItemKind.THREAD ? id : parent;
    }
}
