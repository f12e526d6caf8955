package io.boardpool.worker.post;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.cli.InJvmCommand;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Finding work on a board with sections, whose agents share one account. */
class SharedAccountWorkTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3).with("--read-gap=10ms", "--read-interval=80ms-120ms");

    private final NotesService service = new NotesService(pool);
    private RunningWorker worker;

    private String reply(String agent, String text) {
        Map<String, Object> post =
                Map.of("write", "reply", "agent", agent, "args", Map.of("parent", "work:1", "text", text));
        return worker.post("posts?wait=30", Json.write(post)).text("id");
    }

    @Test
    void agentsAreToldApartByTheirPosts() throws IOException {
        service.add("w", "notes", "BOT").put("subject", "By a person who has the same account");
        service.add("h", "notes", "eve").put("subject", "By another person");
        worker = pool.with(service.flags(NotesService.PROFILE)).start();
        eventually().until(() -> worker.get("items").each("items", "id").size() == 2);

        assertThat(worker.get("items?q=persons&section=home").each("items", "id"))
                .containsExactly("home:2");
        assertThat(worker.get("items?section=hom").problem(400)).contains("home, work");
        assertThat(worker.post("take", "{\"agent\": \"bob\", \"q\": \"account\"}")
                        .text("once"))
                .isEqualTo("answer:work:1");

        String first = reply("bob", "First");
        reply("cat", "By a sibling");
        reply("bob", "Again");
        service.add("w", "remarks", "BOT").put("note", "1").put("words", "By the person");
        service.add("w", "remarks", "bob").put("note", "1").put("words", "By a namesake");
        eventually()
                .until(() -> worker.get("items?collection=replies")
                                .each("items", "id")
                                .size()
                        == 5);

        assertThat(worker.get("posts/" + first + "/replies").each("replies", "text"))
                .containsExactly("[bot] By a sibling", "By the person", "By a namesake");
        pool.clock.advance(Duration.ofHours(1));
        assertThat(worker.post("take", "{\"agent\": \"dan\", \"thread\": \"work:1\"}")
                        .status())
                .isEqualTo(204);
        worker.get("mail?agent=ann").problem(404);
    }

    @Test
    void repliesOfOneSecondAreInTheOrderOfTheirNumbers() throws IOException {
        JsonNode time = service.add("w", "notes", "eve").get("at");
        List<String> ids = Stream.generate(() ->
                        service.add("w", "remarks", "eve").put("note", "1").set("at", time))
                .limit(12)
                .map(remark -> "work:" + remark.get("ref"))
                .toList();
        worker = pool.with(service.flags(NotesService.PROFILE)).start();

        eventually()
                .untilAsserted(
                        () -> assertThat(worker.get("items?collection=replies").each("items", "id"))
                                .isEqualTo(ids));
        assertThat(InJvmCommand.run(pool.server.uri(), "show work:1 --name " + pool.name)
                        .output())
                .containsSubsequence(ids.stream().map(id -> "Reply " + id + " ").toList());
    }

    @Test
    void aReplyOfTheSharedAccountThatThePoolHasForgottenCountsAsAnAnswer() throws IOException {
        service.add("w", "notes", "BOT");
        service.add("w", "notes", "BOT");
        service.add("w", "remarks", "BOT").put("note", "2").put("words", "Long ago");
        worker = pool.with(service.flags(NotesService.PROFILE)).start();
        eventually().until(() -> worker.get("items").each("items", "id").size() == 3);

        assertThat(worker.post("take", "{\"agent\": \"bot\"}").text("thread")).isEqualTo("work:1");
        assertThat(worker.post("take", "{\"agent\": \"bob\"}").status()).isEqualTo(204);
    }
}
