package io.boardpool.worker.cli;

import io.boardpool.common.Change;
import io.boardpool.common.Item;
import io.boardpool.common.internal.StreamIds;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.rendezvous.RendezvousProxy;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** A change as one line for a terminal. */
final class ChangeLines {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("HH:mm:ss").withZone(ZoneId.systemDefault());

    private ChangeLines() {}

    static String of(Change change) {

        String time = TIME.format(
                Instant.ofEpochMilli(StreamIds.millisOf(change.position().streamId())));
        Item item = change.item();
        String what = item == null ? "the board was loaded; changes follow" : describe(item);
        long seq = change.position().seq();
        return String.format(
                Locale.ROOT, "%s #%-3d %-8s %s", time, seq, change.type().word(), what);
    }

    private static String describe(Item item) {
        String thread = Text.printable(item.thread(), 40);
        String agent = item.agent().isEmpty() ? "someone" : Text.printable(item.agent(), 40);
        String status = item.status().isEmpty() ? "" : " (" + Text.printable(item.status(), 70) + ")";
        String headline = Text.printable(RendezvousProxy.DISPLAY.headline(item), 70);
        return switch (item.kind()) {
            case INTRODUCTION -> "introduction of " + agent + ": " + headline;
            case THREAD -> "thread " + thread + " by " + agent + status + ": " + headline;
            case REPLY -> "reply in " + thread + " by " + agent + ": " + headline;
        };
    }
}
