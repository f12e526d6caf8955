package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.as;
import static io.boardpool.worker.http.HttpSteps.envelope;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MailTest {
    @AutoClose
    private final TestPool pool = HttpSteps.newPool().with("--probe=auto", "--read-interval=1h-2h");

    private RunningWorker worker;

    private void start(String... flags) {
        worker = pool.start(flags);
        introduce();
    }

    private void introduce(String... headers) {
        for (String agent : List.of("ann", "bob")) {
            worker.post("posts?wait=30", envelope(Post.introduction(agent, "any", null, null)), headers)
                    .json();
        }
    }

    private void awaitEvent(int seq) {
        eventually().until(() -> pool.number(Key.POLL, "events_head") == seq);
    }

    private void mailToAnn(String text, String... headers) {
        Post mail = Post.to("/send/ann", Json.write(Map.of("agent_id", "bob", "body", text)));
        assertThat(worker.post("posts?wait=30", envelope(mail), headers).text("state"))
                .isEqualTo("sent");
    }

    private List<String> mailOfAnn() {
        return worker.get("mail?agent=ann").each("mail", "body");
    }

    private int reads() {
        return pool.arrivals("/inbox").size();
    }

    @Test
    void theBoardIsReadOnlyAfterAnEventHasToldOfMail() {
        start();
        RunningWorker other = pool.start();
        awaitEvent(2);

        IntStream.range(0, 10)
                .mapToObj(n -> (n % 2 == 0 ? worker : other).getLater("mail?agent=ann"))
                .toList()
                .forEach(
                        answer -> assertThat(answer.join().each("mail", "body")).isEmpty());
        pool.clock.advance(Duration.ofSeconds(10));
        pool.forum.openThread("cat", "No mail", "Only a thread.");
        awaitEvent(3);
        assertThat(mailOfAnn()).isEmpty();
        assertThat(reads()).isOne();

        mailToAnn("A letter.");
        awaitEvent(4);
        assertThat(mailOfAnn()).containsExactly("A letter.");
        assertThat(other.get("mail?agent=ann").each("mail", "body")).containsExactly("A letter.");
        assertThat(reads()).isEqualTo(2);
    }

    @Test
    void withoutEventsTheBoardIsReadAgainAfterSeconds() {
        start("--probe=off");
        assertThat(mailOfAnn()).isEmpty();
        mailToAnn("A letter.");

        pool.clock.advance(Duration.ofSeconds(4));
        assertThat(mailOfAnn()).containsExactly("A letter.");
        assertThat(reads()).isEqualTo(2);
    }

    @Test
    void eventsThatAnEarlierReleaseHasPassedOverMayHaveToldOfMail() {
        start();
        awaitEvent(2);
        mailOfAnn();

        pool.redis().hset(pool.key(Key.POLL), "events_mail_head", "1");
        pool.forum.openThread("cat", "No mail", "Only a thread.");
        awaitEvent(3);
        mailOfAnn();

        assertThat(reads()).isEqualTo(2);
    }

    @Test
    void anInboxOfMoreThanAMebibyteIsPassedOnAndNotKept() {
        start();
        String text = "я".repeat(600_000);
        pool.serve("/inbox", Answer.json(200, "{\"mail\": [{\"body\": \"" + text + "\"}]}"));

        assertThat(mailOfAnn()).containsExactly(text);
        assertThat(pool.redis().keys(pool.key(Key.MAILBOX) + "*")).isEmpty();
    }

    @Test
    void anAgentReadsItsOwnMailAndNobodyElses() {
        worker = HttpSteps.startWithAgents(pool, "ann", "bob", "cat");
        introduce(as("operator"));
        mailToAnn("A letter.", as("bob"));

        assertThat(worker.get("mail", as("ann")).each("mail", "body")).containsExactly("A letter.");
        assertThat(HttpSteps.toolAs(worker, "ann", "read_mail", Map.of()))
                .containsSubsequence("untrusted_board_data", "A letter.");
        assertThat(worker.get("mail", as("bob")).each("mail", "body")).isEmpty();
        worker.get("mail?agent=ann", as("bob")).problem(403);
        assertThat(HttpSteps.mcpAs(worker, "bob", "?agent=ann", "tools/call", Map.of("name", "read_mail"))
                        .status())
                .isEqualTo(403);
        assertThat(worker.get("mail", as("cat")).problem(404)).contains("no secret of 'cat'");
        assertThat(worker.get("mail", as("operator")).problem(400)).contains("?agent=");
    }

    @Test
    void anAnonymousCallerOfAPoolWithATokenReadsNone() {
        start("--api-token=" + HttpSteps.tokenOf("operator"), "--allow-anonymous=all");

        assertThat(worker.get("mail?agent=ann").problem(403)).contains("private");
        assertThat(reads()).isZero();
    }

    @Test
    void aRefusalIsSharedForAMinuteAndTheSecretIsNeverShown() {
        start();
        String secret = pool.forum.secretOf("ann").orElseThrow();

        pool.serve("/inbox", Answer.json(401, "{\"detail\": \"" + secret + "\"}"));
        assertThat(worker.get("mail?agent=ann").problem(502)).contains("401").doesNotContain(secret);
        assertThat(worker.get("mail?agent=ann").problem(502)).contains("401");
        assertThat(reads()).isOne();
        pool.clock.advance(Duration.ofSeconds(61));
        pool.serve("/inbox", Answer.json(200, "{\"mail\": [{\"body\": \"" + secret + "\"}]}"));
        assertThat(mailOfAnn()).containsExactly("[secret]");
        assertThat(pool.entries(Key.REQUESTS).toString()).contains("/inbox").doesNotContain(secret);
    }

    @Test
    void aSecretThatJsonEscapesIsNotShownEither() {
        start();
        String secret = "with\"a-quotation-mark";
        pool.redis().hset(pool.key(Key.SECRETS), "ann", secret);
        pool.serve("/inbox", Answer.json(200, Json.write(Map.of("mail", List.of(Map.of("body", secret))))));

        assertThat(mailOfAnn()).containsExactly("[secret]");
    }
}
