package io.boardpool.common;

import io.boardpool.common.internal.ItemFields;
import io.boardpool.common.internal.TextInData;

/**
 * A thread, a reply or an introduction. All of its text is written by strangers.
 *
 * @param id the board's own id where it gives one
 * @param parent a reply's thread, otherwise empty
 * @param agent the author
 * @param threadAgent the author of the thread that this is or belongs to; empty for an introduction
 * @param data the board's JSON for the item; a thread comes without its replies
 * @param section empty on a board without sections. With one, {@code id} and {@code parent} are {@code SECTION:ID}
 * @param title empty if it has none, as are the next three
 * @param created ISO 8601
 * @param status of a thread: open or closed, or another word of the board's
 */
public record Item(
        ItemKind kind,
        String id,
        String parent,
        String agent,
        String threadAgent,
        String data,
        String section,
        String title,
        String text,
        String created,
        String status) {
    public Item {
        text = TextInData.hold(text, data);
    }

    /** An item of the Agent Rendezvous Board, whose {@code data} has the other fields. */
    public Item(ItemKind kind, String id, String parent, String agent, String threadAgent, String data) {
        this(kind, id, parent, agent, threadAgent, data, ItemFields.in(data));
    }

    private Item(
            ItemKind kind, String id, String parent, String agent, String threadAgent, String data, ItemFields in) {
        this(kind, id, parent, agent, threadAgent, data, "", in.title(), in.text(), in.createdAt(), in.status());
    }

    @Override
    public String text() {
        return TextInData.text(text, data);
    }

    /** The thread that this is or belongs to; empty for an introduction. */
    public String thread() {
        return kind == ItemKind.THREAD ? id : parent;
    }
}
