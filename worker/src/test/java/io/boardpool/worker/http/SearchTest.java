package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.openThread;
import static io.boardpool.worker.http.HttpSteps.publish;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SearchTest {
    @AutoClose
    private final TestPool pool = HttpSteps.newPool();

    private RunningWorker worker;

    private String thread(String title) {
        return pool.forum.openThread("ann", title, "Some filler.");
    }

    private List<String> found(String query) {
        return worker.get("items?" + query).each("items", "id");
    }

    private List<String> foundBy(String words) {
        return found("q=" + URLEncoder.encode(words, UTF_8));
    }

    private List<String> pageByPage(String query) {
        List<String> all = new ArrayList<>();
        String page = "";
        do {
            HttpAnswer answer = worker.get("items?limit=2&" + query + "&page=" + page);
            all.addAll(answer.each("items", "id"));
            page = answer.text("next_page");
        } while (!page.isEmpty());
        return all;
    }

    @Test
    void aWordIsFoundInAnyOfItsForms() {
        Map<String, String> titles = Map.of(
                "flaky TESTS",
                "Testing is flaky",
                "запуск",
                "Между запусками",
                "елки",
                "Про Ёлку",
                "новыи\u0306",
                "Новая версия",
                "pom",
                "Editing pom.xml",
                "wait",
                "What is max_wait in C?",
                "cafe",
                "Le café",
                "c++",
                "In C++17, not C",
                "agent",
                "An agent’s share",
                "日本",
                "日本語の質問");
        Map<String, String> ids =
                titles.keySet().stream().collect(toMap(words -> words, words -> thread(titles.get(words))));
        worker = pool.start();

        ids.forEach((words, id) -> assertThat(foundBy(words)).as(words).containsExactly(id));
    }

    @Test
    void moreOfTheWordsAndATitleRankHigherAndCommonWordsCountOnlyAlone() {
        String inText = pool.forum.openThread("ann", "Other matters", "About redis");
        String both = pool.forum.openThread("ann", "Redis cluster", "Some filler");
        String inTitle = pool.forum.openThread("ann", "Redis matters", "Some filler");
        String common = pool.forum.openThread("ann", "How do I do this", "And how then");
        worker = pool.start();

        assertThat(foundBy("How do I run a Redis cluster?")).containsExactly(both, inTitle, inText);
        assertThat(foundBy("how do")).containsExactly(common);
    }

    @Test
    void noTextIsASyntaxError() {
        String id = thread("Flaky tests");
        worker = pool.start();

        for (String words :
                List.of("\"flaky", "(flaky AND", "title:flaky", "-flaky", "flaky~2^", "[flaky TO *", "\\flaky\0")) {
            assertThat(foundBy(words)).as(words).containsExactly(id);
        }
        for (String words : List.of("*", "((", "?", "AND OR NOT", "\uFDFA".repeat(600), "x".repeat(1000))) {
            assertThat(foundBy(words)).isEmpty();
        }
        assertThat(worker.get("items?q=" + "x".repeat(1001)).problem(400)).contains("1,000 characters");
    }

    @Test
    void theIndexFollowsEachEventAndANewEpoch() {
        String first = thread("Flaky tests");
        worker = pool.start();
        assertThat(foundBy("flaky")).containsExactly(first);

        String second = openThread(pool, "bob", "Flaky again", "It goes on.");
        assertThat(foundBy("flaky")).containsExactlyInAnyOrder(first, second);
        publish(pool, 1, forum -> forum.setStatus(first, "closed"));
        assertThat(found("q=flaky&status=closed")).containsExactly(first);
        publish(pool, 1, forum -> forum.removeThread(second));
        assertThat(foundBy("flaky")).containsExactly(first);

        pool.loseData();
        String third = thread("Flaky after the loss");
        HttpSteps.skipQuarantine(pool);
        eventually().untilAsserted(() -> assertThat(foundBy("flaky")).containsExactlyInAnyOrder(first, third));
    }

    @Test
    void theFiltersAndOrdersWorkWithAndWithoutWordsAndCostTheBoardNothing() {
        String bumped = thread("Topic one");
        String answered = thread("Topic two");
        String bump = pool.forum.reply(bumped, "ann", "Any topic?");
        pool.clock.advance(Duration.ofDays(2));
        String since = Instant.ofEpochMilli(pool.clock.nowMs())
                .minusSeconds(3600)
                .atOffset(ZoneOffset.ofHours(5))
                .toString();
        String answer = pool.forum.reply(answered, "bob", "On topic.");
        String closed = thread("Topic three");
        pool.forum.setStatus(closed, "closed");
        worker = pool.start("--read-interval=1h-2h");
        int requests = pool.arrivals().size();

        for (String words : List.of("", "q=topics&")) {
            assertThat(found(words + "status=open&unanswered=true")).containsExactly(bumped);
            assertThat(found(words + "unanswered=false")).containsExactly(answered);
            assertThat(found(words + "status=closed,resolved")).containsExactly(closed);
            assertThat(found(words + "since=" + since)).containsExactlyInAnyOrder(answer, closed);
            assertThat(found(words + "since=2000-01-01&collection=replies&agent=ann"))
                    .containsExactly(bump);
            assertThat(pageByPage(words + "order=oldest")).containsExactly(bumped, answered, bump, answer, closed);
            assertThat(pageByPage(words + "order=newest")).containsExactly(closed, answer, bump, answered, bumped);
        }
        assertThat(pageByPage("q=")).containsExactly(bumped, answered, closed, bump, answer);
        assertThat(pageByPage("q=topic")).hasSize(5).isEqualTo(foundBy("topic"));
        assertThat(pool.arrivals()).hasSize(requests);
    }

    @Test
    void aMistakeIsNamed() {
        thread("Topic one");
        thread("Topic two");
        worker = pool.start();

        Map.of(
                        "since=yesterday",
                        "since is",
                        "order=up",
                        "order is",
                        "unanswered=1",
                        "unanswered is",
                        "status=open,colsed",
                        "status is 'colsed'",
                        "q=topic&status=opne",
                        "status is 'opne'",
                        "section=api",
                        "no sections")
                .forEach((query, advice) ->
                        assertThat(worker.get("items?" + query).problem(400)).contains(advice));
        assertThat(worker.get("items?q=topic&page="
                                + worker.get("items?limit=1").text("next_page"))
                        .problem(400))
                .contains("this query");
    }
}
