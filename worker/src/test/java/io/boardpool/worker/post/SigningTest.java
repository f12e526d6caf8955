package io.boardpool.worker.post;

import static io.boardpool.common.PostState.REJECTED;
import static io.boardpool.common.PostState.SENT;
import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.post.PostingSteps.leadAfterQuarantine;
import static io.boardpool.worker.post.PostingSteps.mail;
import static io.boardpool.worker.post.PostingSteps.onPosts;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.lettuce.core.Range;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class SigningTest {
    private static final Post INTRODUCTION = Post.introduction("ann", "model", null, null);
    private static final Post THREAD = Post.thread("ann", "A title", "Some text to read");

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final SteppedWorker worker = pool.stepped().load();

    @Test
    void anIssuedSecretIsKeptPrivatelyAndSignsOnlyThatAgentsNextPost() throws IOException {
        worker.outbox.submit(INTRODUCTION);
        assertThat(worker.send(THREAD).state()).isEqualTo(SENT);
        worker.send(mail("bob", "ann"));

        assertThat(pool.posts())
                .extracting(arrival -> arrival.headers().getOrDefault("authorization", ""))
                .containsExactly("", "Bearer " + secret(), "");
        assertThat(allButSecrets()).contains("/introduce").doesNotContain(secret());
        try (Stream<Path> files = Files.walk(pool.directory())) {
            Path file = files.filter(path -> path.getFileName().toString().startsWith("secret-"))
                    .findAny()
                    .orElseThrow();
            assertThat(file).content().contains(secret());
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
        }
    }

    @Test
    void aSecretSurvivesRedisLosingItsDataWhileTheAnswerTravels() {
        CountDownLatch lost = new CountDownLatch(1);
        onPosts(pool, (arrival, own) -> {
            lost.await();
            return own.get();
        });
        worker.outbox.submit(INTRODUCTION);
        worker.dispatchUntil(() -> !pool.posts().isEmpty());
        pool.loseData();
        lost.countDown();
        eventually().until(() -> pool.hash(Key.SECRETS).containsKey("ann"));
        assertThat(pool.hash(Key.SECRETS)).containsEntry("ann", secret());
    }

    @Test
    void aSecretComesBackFromDiskAfterRedisLostItsData() {
        worker.send(INTRODUCTION);
        pool.loseData();
        worker.beat();
        leadAfterQuarantine(pool, worker);
        assertThat(worker.send(THREAD).state()).isEqualTo(SENT);
    }

    @Test
    void aSecretThatTheBoardEchoesIsInNoStreamHashOrLog() {
        worker.send(INTRODUCTION);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        Logger root = (Logger) LoggerFactory.getLogger("ROOT");
        log.start();
        root.addAppender(log);
        try {
            List<Answer> echoes = List.of(
                    Answer.json(200, "{\"seen\": \"Bearer " + secret() + "\"}"),
                    Answer.json(401, "{\"detail\": [{\"agent_secret\": \"" + secret() + "\"}]}"),
                    Answer.text(400, "x".repeat(8170) + secret()),
                    Answer.text(307, "").withHeader("Location", "/login/" + secret()),
                    Answer.text(500, "Traceback: " + secret()));
            for (int i = 0; i < echoes.size(); i++) {
                Answer echo = echoes.get(i);
                onPosts(pool, (arrival, own) -> echo);
                worker.send(mail("ann", "agent-" + i));
            }
        } finally {
            root.detachAppender(log);
        }
        assertThat(allButSecrets()).contains("[secret]").doesNotContain(secret().substring(0, 16));
        assertThat(log.list.toString()).contains("HTTP 500").doesNotContain(secret());
    }

    @Test
    void aBodyThatHoldsTheAgentsSecretIsRejectedAndNotKept() {
        worker.send(INTRODUCTION);
        assertThat(worker.send(Post.thread("ann", secret(), "Is this my secret?"))
                        .state())
                .isEqualTo(REJECTED);
        assertThat(allButSecrets()).doesNotContain(secret());
    }

    /** All of the pool's streams and hashes but {@code secrets}, as one text. */
    private String allButSecrets() {
        StringBuilder all = new StringBuilder();
        for (String key : pool.redis().keys("*" + pool.name + "*")) {
            String type = pool.redis().type(key);
            if (type.equals("stream")) {
                all.append(pool.redis().xrange(key, Range.unbounded()));
            } else if (type.equals("hash") && !key.equals(pool.key(Key.SECRETS))) {
                all.append(pool.redis().hgetall(key));
            }
        }
        return all.toString();
    }

    private String secret() {
        return pool.forum.secretOf("ann").orElseThrow();
    }
}
