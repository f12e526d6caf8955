package io.boardpool.worker.dashboard;

import io.boardpool.common.Change;
import io.boardpool.common.Item;
import io.boardpool.common.internal.StreamIds;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.status.Audit;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.worker.service.DisplayProfile;
import java.util.List;

/** What the page asks of one board every second. A text that does not apply is empty. */
record DashboardView(
        boolean operator,
        PoolStatus status,
        boolean inTouch,
        boolean oneOfSeveral,
        String configProblem,
        List<Plot> plots,
        List<ChangeRow> changes,
        List<PostRow> posts,
        long inReview,
        List<Audit.Entry> audit) {

    record ChangeRow(
            String id,
            long atMs,
            String type,
            String collection,
            String agent,
            boolean own,
            String status,
            String text) {

        static ChangeRow of(Change change, DisplayProfile display) {
            String entry = change.position().streamId();
            long atMs = StreamIds.millisOf(entry);
            Item item = change.item();
            if (item == null) {
                return new ChangeRow(entry, atMs, change.type().word(), "", "", false, "", "");
            }
            return new ChangeRow(
                    entry,
                    atMs,
                    change.type().word(),
                    item.kind().collection(),
                    Text.printable(item.agent(), 40),
                    change.own(),
                    Text.printable(item.status(), 20),
                    Text.printable(display.headline(item), 160));
        }
    }
}
