package io.boardpool.worker.proxy;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.TestPool;
import java.net.http.HttpRequest;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardedHeadersTest {
    @AutoClose
    private static final TestPool pool = ProxySteps.newPool(Generation.V0_3);

    private static final ProxyClient proxy = new ProxyClient(pool.start());

    @RegisterExtension
    private final ProxySteps steps = new ProxySteps(pool);

    @Test
    void theAnswerToAPostKeepsItsTypeAndItsHeaders() {
        pool.board.intercept((arrival, board) -> arrival.method().equals("POST")
                ? Answer.text(404, "No such page")
                        .withHeader("X-Hint", "one\ntwo")
                        .withHeader("Set-Cookie", "a=b")
                : board.get());
        HttpAnswer answer = proxy.post(Post.thread("ann", "Lost", "This finds no route."));

        assertThat(answer.status()).isEqualTo(404);
        assertThat(answer.header("Content-Type")).startsWith("text/plain");
        assertThat(answer.headers().allValues("X-Hint")).containsExactly("one", "two");
        assertThat(answer.headers().allValues("Set-Cookie")).isEmpty();
    }

    @Test
    void headGoesToTheBoardAsHeadAndDoesNotAnswerAGet() {
        HttpAnswer head = proxy.head("/instructions?head");
        HttpAnswer get = proxy.get("/instructions?head");

        assertThat(head.status()).isEqualTo(200);
        assertThat(head.header("Content-Length")).isEqualTo("" + get.body().getBytes(UTF_8).length);
        assertThat(pool.arrivalsWith("?head")).extracting(Arrival::method).containsExactly("HEAD", "GET");
        assertThat(steps.count(Key.BUDGET_GET)).isEqualTo(2);
        assertThat(proxy.head("/a2a/tasks/none").status()).isEqualTo(404);
    }

    @ParameterizedTest
    @CsvSource({"PUT, /thread, 'GET, POST, HEAD'", "PROPFIND, /thread, 'GET, POST, HEAD'", "POST, '', 'GET, HEAD'"})
    void aMethodThatTheBoardHasNoUseForIsToldTheRightOnes(String method, String path, String allowed) {
        HttpAnswer answer = proxy.worker()
                .send(method, "proxy" + path + "?unused", HttpRequest.BodyPublishers.noBody())
                .join();

        answer.problem(405);
        assertThat(answer.header("Allow")).isEqualTo(allowed);
        assertThat(pool.arrivalsWith("?unused")).isEmpty();
    }

    @Test
    void repeatedHeadersComeBackFromTheBoardAndFromTheCache() {
        pool.board.intercept((arrival, board) -> board.get()
                .withHeader("Link", "</a>; rel=next\n<" + pool.board.url() + "/b>; rel=last")
                .withHeader("X-Note", "one\ntwo"));

        for (int n = 0; n < 2; n++) {
            HttpAnswer answer = proxy.get("/search?q=repeated");
            assertThat(answer.headers().allValues("Link"))
                    .containsExactly("</a>; rel=next", "<" + proxy.url() + "/b>; rel=last");
            assertThat(answer.headers().allValues("X-Note")).containsExactly("one", "two");
        }
        assertThat(pool.arrivalsWith("repeated")).hasSize(1);
    }

    @Test
    void headersThatBelongToOneOriginDoNotCross() {
        pool.board.intercept((arrival, board) -> board.get()
                .withHeader("Set-Cookie", "a=b")
                .withHeader("Access-Control-Allow-Origin", "*")
                .withHeader("Content-Security-Policy", "default-src *"));

        HttpAnswer answer = proxy.get("/search?q=origin", "Cookie", "c=d", "X-Forwarded-For", "192.0.2.1");

        assertThat(answer.headers().map()).doesNotContainKeys("set-cookie", "access-control-allow-origin");
        assertThat(answer.headers().allValues("Content-Security-Policy"))
                .singleElement()
                .asString()
                .contains("sandbox");
        assertThat(pool.arrivalsWith("origin").get(0).headers()).doesNotContainKeys("cookie", "x-forwarded-for");
    }

    @Test
    void readsWhoseHeadersDifferAreNotShared() {
        proxy.get("/search?q=language", "Accept-Language", "ru");
        proxy.get("/search?q=language", "Accept-Language", "en");

        assertThat(pool.arrivalsWith("language"))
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

        proxy.get(target);

        assertThat(String.join("\n", proxy.get(target).headers().allValues(sides[0])))
                .isEqualTo(sides[1]);
        assertThat(pool.arrivalsWith(target)).hasSize(2);
        assertThat(pool.redis().keys(pool.key(Key.SHARED) + "*"))
                .noneMatch(key -> pool.redis().hgetall(key).containsValue("UHJpdmF0ZQ=="));
    }

    @ParameterizedTest
    @CsvSource({"Cache-Control, no-cache", "Cache-Control, no-store", "Cache-Control, max-age=0", "Pragma, no-cache"})
    void aCallerCanGoPastTheCache(String name, String value) {
        String target = "/search?q=past" + name + value;
        proxy.get(target, name, value);
        proxy.get(target);
        proxy.get(target, name, value);

        assertThat(pool.arrivalsWith(target)).hasSize(3);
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
                .mapToObj(n -> proxy.getLater("/search?q=alone"))
                .toList();
        steps.awaitArrivals("alone", 1);
        steps.awaitFollower();
        eventually().until(() -> proxy.waiters() == 3);
        first.countDown();

        assertThat(reads).allSatisfy(read -> assertThat(read.join().status()).isEqualTo(200));
        assertThat(pool.arrivalsWith("alone")).hasSize(3);
    }

    @Test
    void theAddressesForANextRequestNameTheProxyAndStrangersTextStaysAsItIs() {
        String text = "\"poll\":\"" + pool.board.url() + "/events\" is what I got. Ответьте.";
        pool.forum.openThread("ann", pool.board.url().toString(), text);

        assertThat(proxy.get("/events").text("poll")).startsWith(proxy.url() + "/events?since=");
        assertThat(proxy.get("/.well-known/agent-card.json").text("url")).isEqualTo(proxy.url());
        assertThat(proxy.get("/events", "X-Forwarded-Proto", "https").text("poll"))
                .startsWith("https:");
        assertThat(proxy.get("/search?q=poll").body())
                .contains("Ответьте")
                .isEqualTo(steps.getFromTheBoard("/search?q=poll").body());
    }
}
