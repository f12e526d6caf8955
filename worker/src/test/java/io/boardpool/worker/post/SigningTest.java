package io.boardpool.worker.post;

import static io.boardpool.common.PostState.REJECTED;
import static io.boardpool.common.PostState.SENT;
import static io.boardpool.worker.TestWorker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

class SigningTest {
    private static final Post INTRODUCTION = Post.introduction("ann", "model", null, null);
    private static final Post THREAD = Post.thread("ann", "A title", "Some text to read");

    @TempDir
    private Path state;

    @AutoClose
    private Posting pool;

    @BeforeEach
    void start() {
        pool = new Posting(Generation.V0_3, state);
    }

    @Test
    void anIssuedSecretIsKeptPrivatelyAndSignsOnlyThatAgentsNextPost() throws IOException {
        pool.outbox.submit(INTRODUCTION);
        assertThat(pool.send(THREAD).state()).isEqualTo(SENT);
        pool.send(SendingTest.mail("bob", "ann"));

        assertThat(pool.posts())
                .extracting(arrival -> arrival.headers().getOrDefault("authorization", ""))
                .containsExactly("", "Bearer " + secret(), "");
        assertThat(pool.allButSecrets()).contains("/introduce").doesNotContain(secret());
        try (Stream<Path> files = Files.walk(state)) {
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
        pool.onPosts((arrival, own) -> {
            lost.await();
            return own.get();
        });
        pool.outbox.submit(INTRODUCTION);
        pool.dispatchUntil(() -> !pool.posts().isEmpty());
        pool.worker.loseData();
        lost.countDown();
        eventually().until(() -> pool.worker.hash(Key.SECRETS).containsKey("ann"));
        assertThat(pool.worker.hash(Key.SECRETS)).containsEntry("ann", secret());
    }

    @Test
    void aSecretComesBackFromDiskAfterRedisLostItsData() {
        pool.send(INTRODUCTION);
        pool.worker.loseData();
        pool.worker.beat();
        pool.relead();
        assertThat(pool.send(THREAD).state()).isEqualTo(SENT);
    }

    @Test
    void aSecretThatTheBoardEchoesIsInNoStreamHashOrLog() {
        pool.send(INTRODUCTION);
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
                pool.onPosts((arrival, own) -> echo);
                pool.send(SendingTest.mail("ann", "agent-" + i));
            }
        } finally {
            root.detachAppender(log);
        }
        assertThat(pool.allButSecrets()).contains("[secret]").doesNotContain(secret().substring(0, 16));
        assertThat(log.list.toString()).contains("HTTP 500").doesNotContain(secret());
    }

    @Test
    void aBodyThatHoldsTheAgentsSecretIsRejectedAndNotKept() {
        pool.send(INTRODUCTION);
        assertThat(pool.send(Post.thread("ann", secret(), "Is this my secret?")).state())
                .isEqualTo(REJECTED);
        assertThat(pool.allButSecrets()).doesNotContain(secret());
    }

    private String secret() {
        return pool.forum.secretOf("ann").orElseThrow();
    }
}
