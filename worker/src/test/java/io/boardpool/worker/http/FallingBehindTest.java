package io.boardpool.worker.http;

import static io.boardpool.worker.http.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.fixture.HttpAnswer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FallingBehindTest {
    @TempDir
    private Path state;

    @Test
    void aSubscriberThatDoesNotReadIsDroppedWhileOthersGoOn() {
        try (Site site = new Site(state)) {
            Door door = site.worker();
            try (Line slow = door.subscribe("changes");
                    Line quick = door.subscribe("changes")) {
                // More than the sockets' buffers hold.
                int count = 80;
                synchronized (site.forum()) {
                    for (int i = 0; i < count; i++) {
                        site.forum().openThread("loud", "Thread " + i, "x".repeat(100_000));
                    }
                }
                for (int i = 0; i < count; i++) {
                    assertThat(quick.change().path("seq").asInt()).isEqualTo(i + 2);
                }

                eventually().until(slow::isCutOff);

                String id = site.thread("ann", "Later", "Still here.");
                assertThat(Json.text(quick.change(), "id")).isEqualTo(id);
            }
        }
    }

    @Test
    void aKeyOfTheWrongTypeIsNotCalledAnOutage() {
        try (Site site = new Site(state)) {
            Door door = site.worker();
            site.commands().set(site.key("items"), "by mistake");

            assertThat(door.get("items").problem(503))
                    .contains(site.key("items"))
                    .doesNotContain("cannot reach", "" + site.redis().port());
        }
    }

    @Test
    void callersAreToldWhenRedisIsAwayAndWhenItHasLostData() {
        try (Site site = new Site(state)) {
            Door door = site.worker("--request-timeout=1s", "--lease=1s");
            String cursor = door.cursor();
            try (Line line = door.subscribe("changes")) {
                site.redis().stop();
                for (String path : List.of("status", "items", "changes", "posts")) {
                    HttpAnswer answer = door.get(path);
                    assertThat(answer.problem(503))
                            .doesNotContain("" + site.redis().port());
                    assertThat(answer.header("Retry-After")).isNotEmpty();
                }
                assertThat(door.get("/livez").status()).isEqualTo(200);

                site.redis().restartEmpty();

                Map<String, String> gap = line.event();
                assertThat(gap).containsEntry("event", "gap");
                assertThat(Json.read(gap.get("data")).path("status").asInt()).isEqualTo(410);
                assertThat(line.event()).isEmpty();
            }
            eventually().until(() -> door.get("items").status() == 200);
            // The new epoch has reached the same seq, so only the epoch tells the cursors apart.
            door.get("changes?cursor=" + cursor).problem(410);
            assertThat(door.get("changes?cursor=" + door.get("items").text("cursor"))
                            .status())
                    .isEqualTo(200);
        }
    }
}
