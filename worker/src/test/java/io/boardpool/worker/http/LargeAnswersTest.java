package io.boardpool.worker.http;

import static io.boardpool.worker.http.Site.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.fixture.HttpAnswer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A board of replies of the greatest length, 20,000 bytes each. */
class LargeAnswersTest {
    private static final String ITEMS = "items?collection=replies&limit=1000";
    private static final List<String> REPLIES = new ArrayList<>();

    private static Site site;
    private static Door door;
    private static String start;

    private final List<Line> callers = new ArrayList<>();

    @BeforeAll
    static void start(@TempDir Path state) {
        site = new Site(state);
        door = site.worker();
        String thread = site.thread("ann", "Long", "Write at length.");
        start = door.cursor();
        site.publish(150, forum -> {
            while (REPLIES.size() < 150) {
                REPLIES.add(forum.reply(thread, "bob", "я".repeat(10_000)));
            }
        });
    }

    @AfterEach
    void hangUp() {
        callers.forEach(Line::close);
        eventually().until(() -> {
            HttpAnswer page = door.get(ITEMS);
            return page.status() == 200 && page.each("items", "id").size() > 40;
        });
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    void pagesEndAtAMebibyteAndLeaveNothingOut() {
        List<HttpAnswer> pages = new ArrayList<>(List.of(door.get(ITEMS)));
        for (String next = pages.get(0).text("next_page"); !next.isEmpty(); ) {
            pages.add(door.get(ITEMS + "&page=" + next));
            next = pages.get(pages.size() - 1).text("next_page");
        }
        List<HttpAnswer> polls = Stream.iterate(
                        door.get("changes?limit=1000&cursor=" + start),
                        poll -> !poll.each("changes", "id").isEmpty(),
                        poll -> door.get("changes?limit=1000&cursor=" + poll.text("cursor")))
                .toList();

        assertThat(pages.stream().flatMap(page -> page.each("items", "id").stream()))
                .containsExactlyElementsOf(REPLIES);
        assertThat(polls.stream().flatMap(poll -> poll.each("changes", "id").stream()))
                .containsExactlyElementsOf(REPLIES);
        assertThat(Stream.concat(pages.stream(), polls.stream()))
                .hasSize(6)
                .allSatisfy(answer ->
                        assertThat(answer.body().getBytes(UTF_8).length).isLessThan((1 << 20) + 1000));
    }

    @Test
    void aStreamThatStartsFarBehindGetsEveryChange() {
        try (Line line = door.subscribe("changes?cursor=" + start)) {
            REPLIES.forEach(
                    id -> assertThat(line.change().path("id").asString()).isEqualTo(id));
        }
    }

    @Test
    void pagesShrinkAndThenAreRefusedAsSlowCallersTakeUpTheMemory() {
        String unfinished =
                "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 270000\r\n\r\n" + " ".repeat(260_000);
        while (callers.size() < 20) {
            callers.add(new Line(door.port(), unfinished));
        }
        eventually().until(() -> door.get(ITEMS).each("items", "id").size() == 1);
        assertThat(door.get(ITEMS).text("next_page")).isNotEmpty();

        while (callers.size() < 40) {
            callers.add(new Line(door.port(), unfinished));
        }
        eventually().until(() -> door.get(ITEMS).status() == 503);
        assertThat(door.get("changes?cursor=" + start).problem(503)).contains("memory");
        assertThat(door.get("status").status()).isEqualTo(200);
    }

    @Test
    void answersThatAreNotReadCountUntilTheirCallersGo() {
        // More answers than the sockets' buffers hold.
        String request = "GET /v1/boards/main/" + ITEMS + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
        while (callers.size() < 40) {
            callers.add(new Line(door.port(), request.repeat(20)));
        }

        eventually().until(() -> door.get(ITEMS).each("items", "id").size() == 1);
        assertThat(door.get("/livez").status()).isEqualTo(200);
    }
}
