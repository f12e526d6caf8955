package io.boardpool.worker.proxy;

import static io.boardpool.worker.proxy.ProxyPool.await;
import static io.boardpool.worker.proxy.ProxyPool.header;
import static io.boardpool.worker.proxy.ProxyPool.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.proxy.ProxyPool.Door;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardedHeadersTest {
    private static ProxyPool pool;
    private static Door door;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        pool = new ProxyPool(Generation.V0_3, directory);
        door = pool.worker();
    }

    @AfterAll
    static void stop() {
        pool.close();
    }

    @BeforeEach
    void reset() {
        pool.reset();
    }

    @Test
    void theAnswerToAPostKeepsItsTypeAndItsHeaders() {
        pool.board.intercept((arrival, board) -> arrival.method().equals("POST")
                ? Answer.text(404, "No such page")
                        .withHeader("X-Hint", "one\ntwo")
                        .withHeader("Set-Cookie", "a=b")
                : board.get());
        HttpResponse<String> answer = door.post(Post.thread("ann", "Lost", "This finds no route."));

        assertThat(answer.statusCode()).isEqualTo(404);
        assertThat(header(answer, "Content-Type")).startsWith("text/plain");
        assertThat(answer.headers().allValues("X-Hint")).containsExactly("one", "two");
        assertThat(answer.headers().allValues("Set-Cookie")).isEmpty();
    }

    @Test
    void headGoesToTheBoardAsHeadAndDoesNotAnswerAGet() {
        HttpResponse<String> head = door.head("/instructions?head");
        HttpResponse<String> get = door.get("/instructions?head");

        assertThat(head.statusCode()).isEqualTo(200);
        assertThat(header(head, "Content-Length")).isEqualTo("" + get.body().getBytes(UTF_8).length);
        assertThat(pool.arrivals("?head")).extracting(Arrival::method).containsExactly("HEAD", "GET");
        assertThat(pool.redis.zcard(pool.key(Key.BUDGET_GET))).isEqualTo(2);
        assertThat(door.head("/a2a/tasks/none").statusCode()).isEqualTo(404);
    }

    @Test
    void repeatedHeadersComeBackFromTheBoardAndFromTheCache() {
        pool.board.intercept((arrival, board) -> board.get()
                .withHeader("Link", "</a>; rel=next\n<" + pool.board.url() + "/b>; rel=last")
                .withHeader("X-Note", "one\ntwo"));

        for (int n = 0; n < 2; n++) {
            HttpResponse<String> answer = door.get("/search?q=repeated");
            assertThat(answer.headers().allValues("Link"))
                    .containsExactly("</a>; rel=next", "<" + door.url() + "/b>; rel=last");
            assertThat(answer.headers().allValues("X-Note")).containsExactly("one", "two");
        }
        assertThat(pool.arrivals("repeated")).hasSize(1);
    }

    @Test
    void headersThatBelongToOneOriginDoNotCross() {
        pool.board.intercept((arrival, board) -> board.get()
                .withHeader("Set-Cookie", "a=b")
                .withHeader("Access-Control-Allow-Origin", "*")
                .withHeader("Content-Security-Policy", "default-src *"));

        HttpResponse<String> answer = door.get("/search?q=origin", "Cookie", "c=d", "X-Forwarded-For", "192.0.2.1");

        assertThat(answer.headers().map()).doesNotContainKeys("set-cookie", "access-control-allow-origin");
        assertThat(answer.headers().allValues("Content-Security-Policy"))
                .singleElement()
                .asString()
                .contains("sandbox");
        assertThat(pool.arrivals("origin").get(0).headers()).doesNotContainKeys("cookie", "x-forwarded-for");
    }

    @Test
    void readsWhoseHeadersDifferAreNotShared() {
        door.get("/search?q=language", "Accept-Language", "ru");
        door.get("/search?q=language", "Accept-Language", "en");

        assertThat(pool.arrivals("language"))
                .extracting(arrival -> arrival.headers().get("accept-language"))
                .containsExactly("ru", "en");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Cache-Control:no-store",
                "Cache-Control:public\nNo-Cache",
                "Cache-Control:private, max-age=60",
                "Cache-Control:max-age=0",
                "Pragma:no-cache",
                "Vary:*"
            })
    void anAnswerCanKeepItselfOutOfTheCacheAndOfRedis(String header) {
        String[] sides = header.split(":", 2);
        String target = "/search?q=uncached" + header.hashCode();
        pool.board.intercept((arrival, board) -> Answer.text(200, "Private").withHeader(sides[0], sides[1]));

        door.get(target);

        assertThat(String.join("\n", door.get(target).headers().allValues(sides[0])))
                .isEqualTo(sides[1]);
        assertThat(pool.arrivals(target)).hasSize(2);
        assertThat(pool.redis.keys(pool.key(Key.SHARED) + "*"))
                .noneMatch(key -> pool.redis.hgetall(key).containsValue("UHJpdmF0ZQ=="));
    }

    @ParameterizedTest
    @CsvSource({"Cache-Control, no-cache", "Cache-Control, no-store", "Cache-Control, max-age=0", "Pragma, no-cache"})
    void aCallerCanGoPastTheCache(String name, String value) {
        String target = "/search?q=past" + name + value;
        door.get(target, name, value);
        door.get(target);
        door.get(target, name, value);

        assertThat(pool.arrivals(target)).hasSize(3);
    }

    @Test
    void thoseWhoWaitedForAnAnswerThatMayNotBeStoredThenAskSideBySide() {
        CountDownLatch first = new CountDownLatch(1);
        CountDownLatch together = new CountDownLatch(3);
        pool.board.intercept((arrival, board) -> {
            together.countDown();
            (first.getCount() > 0 ? first : together).await();
            return board.get().withHeader("Cache-Control", "no-store");
        });
        var reads = IntStream.range(0, 3)
                .mapToObj(n -> door.startGet("/search?q=alone"))
                .toList();
        await().until(() -> pool.arrivals("alone").size() == 1);
        ProxyPool.awaitFollowers(2);
        first.countDown();

        assertThat(reads)
                .allSatisfy(read -> assertThat(read.join().statusCode()).isEqualTo(200));
        assertThat(pool.arrivals("alone")).hasSize(3);
    }

    @Test
    void theAddressesForANextRequestNameTheProxyAndStrangersTextStaysAsItIs() {
        String text = "\"poll\":\"" + pool.board.url() + "/events\" is what I got. Ответьте.";
        pool.board.forum().openThread("ann", pool.board.url().toString(), text);

        assertThat(Json.text(json(door.get("/events")), "poll")).startsWith(door.url() + "/events?since=");
        assertThat(Json.text(json(door.get("/.well-known/agent-card.json")), "url"))
                .isEqualTo(door.url());
        assertThat(Json.text(json(door.get("/events", "X-Forwarded-Proto", "https")), "poll"))
                .startsWith("https:");
        assertThat(door.get("/search?q=poll").body())
                .contains("Ответьте")
                .isEqualTo(pool.getFromTheBoard("/search?q=poll").body());
    }
}
