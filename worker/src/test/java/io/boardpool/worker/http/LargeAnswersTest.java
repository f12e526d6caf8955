package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.cursorNow;
import static io.boardpool.worker.http.HttpSteps.openThread;
import static io.boardpool.worker.http.HttpSteps.publish;
import static io.boardpool.worker.http.RawConnection.subscribe;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A board of replies of the greatest length, 20,000 bytes each, which an item has twice: as {@code text} and in {@code data}. */
class LargeAnswersTest {
    private static final String ITEMS = "items?collection=replies&limit=1000";
    private static final List<String> REPLIES = new ArrayList<>();

    @AutoClose
    private static final TestPool pool = HttpSteps.newPool();

    private static final RunningWorker worker = pool.start();
    private static String start;

    private final List<RawConnection> callers = new ArrayList<>();

    @BeforeAll
    static void fillTheBoard() {
        String thread = openThread(pool, "ann", "Long", "Write at length.");
        start = cursorNow(worker);
        publish(pool, 150, forum -> {
            while (REPLIES.size() < 150) {
                REPLIES.add(forum.reply(thread, "bob", "я".repeat(10_000)));
            }
        });
    }

    @AfterEach
    void hangUp() {
        callers.forEach(RawConnection::close);
        eventually().until(() -> {
            HttpAnswer page = worker.get(ITEMS);
            return page.status() == 200 && page.each("items", "id").size() > 20;
        });
    }

    @Test
    void pagesEndAtAMebibyteAndLeaveNothingOut() {
        List<HttpAnswer> pages = new ArrayList<>(List.of(worker.get(ITEMS)));
        for (String next = pages.get(0).text("next_page"); !next.isEmpty(); ) {
            pages.add(worker.get(ITEMS + "&page=" + next));
            next = pages.get(pages.size() - 1).text("next_page");
        }
        List<HttpAnswer> polls = Stream.iterate(
                        worker.get("changes?limit=1000&cursor=" + start),
                        poll -> !poll.each("changes", "id").isEmpty(),
                        poll -> worker.get("changes?limit=1000&cursor=" + poll.text("cursor")))
                .toList();

        assertThat(pages.stream().flatMap(page -> page.each("items", "id").stream()))
                .containsExactlyElementsOf(REPLIES);
        assertThat(polls.stream().flatMap(poll -> poll.each("changes", "id").stream()))
                .containsExactlyElementsOf(REPLIES);
        assertThat(Stream.concat(pages.stream(), polls.stream()))
                .hasSize(12)
                .allSatisfy(answer ->
                        assertThat(answer.body().getBytes(UTF_8).length).isLessThan((1 << 20) + 1000));
    }

    @Test
    void aStreamThatStartsFarBehindGetsEveryChange() {
        try (RawConnection stream = subscribe(worker, "changes?cursor=" + start)) {
            REPLIES.forEach(
                    id -> assertThat(stream.change().path("id").asString()).isEqualTo(id));
        }
    }

    @Test
    void pagesShrinkAndThenAreRefusedAsSlowCallersTakeUpTheMemory() {
        String unfinished =
                "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 270000\r\n\r\n" + " ".repeat(260_000);
        while (callers.size() < 20) {
            callers.add(new RawConnection(worker, unfinished));
        }
        eventually().until(() -> worker.get(ITEMS).each("items", "id").size() == 1);
        assertThat(worker.get(ITEMS).text("next_page")).isNotEmpty();

        while (callers.size() < 40) {
            callers.add(new RawConnection(worker, unfinished));
        }
        eventually().until(() -> worker.get(ITEMS).status() == 503);
        assertThat(worker.get("changes?cursor=" + start).problem(503)).contains("memory");
        assertThat(worker.get("status").status()).isEqualTo(200);
    }

    @Test
    void answersThatAreNotReadCountUntilTheirCallersGo() {
        // More answers than the sockets' buffers hold.
        String request = "GET " + worker.target(ITEMS) + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
        while (callers.size() < 40) {
            callers.add(new RawConnection(worker, request.repeat(20)));
        }

        eventually().until(() -> worker.get(ITEMS).each("items", "id").size() == 1);
        assertThat(worker.get("/livez").status()).isEqualTo(200);
    }
}
