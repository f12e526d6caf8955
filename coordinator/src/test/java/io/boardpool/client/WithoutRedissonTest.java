package io.boardpool.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Change;
import io.boardpool.common.Position;
import io.boardpool.common.Post;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.feed.TestLeader;
import io.boardpool.testkit.TestRedis;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the client in a class loader that has only what a dependent project gets. */
@Timeout(120)
class WithoutRedissonTest {
    private static final Pattern JARS_OF_A_DEPENDENT = Pattern.compile(
            "boardpool-|jackson-(annotations|core|databind)|jspecify|lettuce-core|reactive-streams|reactor-core|redis-authx"
                    + "|netty-(buffer|codec-base|codec-dns|common|handler|resolver|transport)|resilience4j-|slf4j-api");

    @AutoClose
    private final TestRedis server = TestRedis.start();

    @AutoClose
    private final TestBoard board = new TestBoard(server);

    @Test
    void everyCallOfTheClientWorks() throws Exception {
        TestLeader leader = new TestLeader(board);
        leader.baseline();
        leader.add("a");

        ClassLoader own = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(classPath(), ClassLoader.getPlatformClassLoader())) {
            // Lettuce loads some of its classes through this one.
            Thread.currentThread().setContextClassLoader(loader);
            assertThatThrownBy(() -> loader.loadClass("org.redisson.Redisson"))
                    .isInstanceOf(ClassNotFoundException.class);
            Object seen = loader.loadClass(Dependent.class.getName())
                    .getMethod("run", String.class, String.class)
                    .invoke(null, server.uri(), leader.node().redis.name());

            assertThat(seen).isEqualTo(List.of("listed a", "post WAITING", "1 waiting", "gap BASELINE", "change a"));
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }
    }

    private static URL[] classPath() throws MalformedURLException {
        List<URL> urls = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            File file = new File(entry);
            if (file.isDirectory()
                    || JARS_OF_A_DEPENDENT.matcher(file.getName()).lookingAt()) {
                urls.add(file.toURI().toURL());
            }
        }
        return urls.toArray(URL[]::new);
    }

    /** Uses nothing but the client's API and the JDK. */
    public static final class Dependent {
        private Dependent() {}

        public static List<String> run(String redisUri, String name) throws InterruptedException {
            List<String> seen = new ArrayList<>();
            Duration timeout = Duration.ofSeconds(30);
            try (BoardPool client = BoardPool.connect(redisUri, name)) {
                seen.add("listed "
                        + client.list(timeout).orElseThrow().items().get(0).id());
                String id = client.post(Post.thread("ann", "Title", "Text"));
                seen.add("post "
                        + client.awaitResult(id, Duration.ZERO).orElseThrow().state());
                seen.add(client.status().orElseThrow().waitingPosts() + " waiting");
                client.follow("g", new Position("", 0, "0-0"), new Listener() {
                    @Override
                    public void onGap(Gap gap) {
                        seen.add("gap " + gap);
                    }

                    @Override
                    public void onChange(Change change) {
                        seen.add("change " + change.item().id());
                        client.close();
                    }
                });
            }
            return seen;
        }
    }
}
