package io.boardpool.worker.http;

import static io.boardpool.worker.http.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.service.WaiterLimit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FollowingTest {
    private static Site site;
    private static Door door;
    private static Door other;

    @BeforeAll
    static void start(@TempDir Path state) {
        site = new Site(state);
        door = site.worker();
        other = site.worker();
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    void pagingSkipsNothingWhileTheBoardChanges() {
        List<String> ids = new ArrayList<>();
        site.publish(
                5, forum -> Stream.of("a", "b", "c", "d", "e").forEach(n -> ids.add(forum.openThread("pager", n, n))));
        HttpAnswer first = door.get("items?agent=pager&limit=2");
        site.publish(1, forum -> forum.removeThread(ids.get(0)));
        ids.add(site.thread("pager", "f", "f"));

        HttpAnswer second = other.get("items?agent=pager&limit=2&page=" + first.text("next_page"));
        HttpAnswer last = door.get("items?agent=pager&limit=2&page=" + second.text("next_page"));

        assertThat(Stream.of(first, second, last).flatMap(page -> page.each("items", "id").stream()))
                .containsExactlyElementsOf(ids);
        assertThat(last.json().path("next_page").isNull()).isTrue();
        assertThat(door.get("changes?cursor=" + last.text("cursor")).each("changes", "type"))
                .containsExactly("removed", "added");
    }

    @Test
    void eachFilterNarrowsItemsAndChanges() {
        String since = "changes?cursor=" + door.cursor() + "&";
        String asked = site.thread("asker", "Why?", "Tell me.");
        String aside = site.thread("helper", "Aside", "Nothing.");
        site.publish(1, forum -> forum.reply(asked, "helper", "Because."));
        site.publish(1, forum -> forum.introduce("helper", "any"));
        site.publish(1, forum -> forum.setStatus(aside, "closed"));
        site.publish(1, forum -> door.post("posts", PostsTest.envelope(Post.reply("ours", asked, "Also this."))));

        assertThat(door.get("items?thread=" + asked).each("items", "agent")).containsExactly("asker", "helper", "ours");
        assertThat(door.get("items?to=asker").each("items", "agent")).containsExactly("helper", "ours");
        assertThat(door.get("items?agent=helper").each("items", "collection"))
                .containsExactly("introductions", "threads", "replies");
        assertThat(door.get("items?agent=helper&collection=threads,replies").each("items", "collection"))
                .containsExactly("threads", "replies");

        assertThat(door.get(since + "type=changed").each("changes", "id")).containsExactly(aside);
        assertThat(door.get(since + "collection=introductions").each("changes", "agent"))
                .containsExactly("helper");
        assertThat(door.get(since + "thread=" + asked).each("changes", "agent"))
                .containsExactly("asker", "helper", "ours");
        assertThat(door.get(since + "agent=asker").each("changes", "id")).containsExactly(asked);
        assertThat(door.get(since + "own=true").each("changes", "agent")).containsExactly("ours");
        assertThat(door.get(since + "to=asker&own=false").each("changes", "agent"))
                .containsExactly("helper");
    }

    @Test
    void aCursorGoesOnAtAnotherWorkerWhereALimitStopped() {
        String cursor = door.cursor();
        String one = site.thread("ann", "One", "First.");
        String two = site.thread("ann", "Two", "Second.");

        HttpAnswer first = door.get("changes?limit=1&cursor=" + cursor);

        assertThat(first.each("changes", "id")).containsExactly(one);
        assertThat(other.get("changes?cursor=" + first.text("cursor")).each("changes", "id"))
                .containsExactly(two);
    }

    @Test
    void aLongPollWaitsForAChangeThatPassesItsFilter() {
        CompletableFuture<HttpAnswer> poll = other.getLater("changes?wait=30&agent=wanted&cursor=" + door.cursor());
        site.thread("unwanted", "No", "Not this.");
        assertThat(poll).isNotDone();

        String id = site.thread("wanted", "Yes", "This.");

        assertThat(poll.join().each("changes", "id")).containsExactly(id);
    }

    @Test
    void anEmptyLongPollMovesTheCursorPastWhatItLeftOut() {
        String cursor = door.cursor();
        site.thread("unwanted", "No", "Not this.");

        HttpAnswer answer = door.get("changes?wait=1&agent=nobody&cursor=" + cursor);

        assertThat(answer.each("changes", "id")).isEmpty();
        assertThat(answer.text("cursor")).isNotEqualTo(cursor).isEqualTo(door.cursor());
    }

    @Test
    void aTrimmedPositionIsGone() {
        String cursor = door.cursor();
        site.thread("ann", "One", "First.");
        site.thread("ann", "Two", "Second.");
        site.commands().xtrim(site.key("changes"), 1);

        assertThat(door.get("changes?wait=5&cursor=" + cursor).problem(410)).contains("List the items again");
        door.get("changes", "Accept", "text/event-stream", "Last-Event-ID", cursor)
                .problem(410);
    }

    @Test
    void eventsResumeFromLastEventIdAtAnotherWorker() {
        String path = "changes?agent=streamer&cursor=" + door.cursor();
        Map<String, String> seen;
        try (Line line = door.subscribe(path)) {
            site.thread("streamer", "One", "Two\n\ndata: lines, é and 🙂");
            seen = line.event();
        }
        site.thread("unwanted", "No", "Not this.");
        String missed = site.thread("streamer", "Two", "While away.");

        assertThat(Json.read(seen.get("data")).at("/data/body").asString()).isEqualTo("Two\n\ndata: lines, é and 🙂");
        try (Line line = other.subscribe(path, "Last-Event-ID: " + seen.get("id"))) {
            assertThat(Json.text(line.change(), "id")).isEqualTo(missed);
        }
    }

    @Test
    void subscribersShareOneRedisReader() {
        List<Line> lines = new ArrayList<>(List.of(door.subscribe("changes")));
        eventually().until(() -> site.commands().clientList().contains("cmd=xread "));
        site.thread("ann", "Warm", "The reader is connected.");
        lines.get(0).change();
        long connections = site.commands().clientList().lines().count();
        try {
            for (int i = 0; i < WaiterLimit.MAX_WAITERS + 100; i++) {
                lines.add(door.subscribe("changes"));
            }
            String id = site.thread("ann", "All", "For everyone.");

            assertThat(lines)
                    .allSatisfy(
                            line -> assertThat(Json.text(line.change(), "id")).isEqualTo(id));
            // The other worker's lock and reader may connect meanwhile.
            assertThat(site.commands().clientList().lines().count()).isLessThanOrEqualTo(connections + 2);
        } finally {
            lines.forEach(Line::close);
        }
    }
}
