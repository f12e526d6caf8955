package io.boardpool.worker.post;

import static io.boardpool.common.PostState.DOUBT;
import static io.boardpool.common.PostState.SENT;
import static io.boardpool.common.PostState.UNKNOWN;
import static io.boardpool.common.PostState.WAITING;
import static io.boardpool.worker.post.PostingSteps.advancePastAll;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedReadBackTest {
    private static final String NO_AUTHOR = "\\s+author: /by";
    private static final String NO_TIME = "\\s+created: /at";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3).with("--backoff-base=1m");

    private final NotesService service = new NotesService(pool);
    private final String thread = Json.text(service.add("w", "notes", "cat").put("subject", "A question"), "ref");
    private SteppedWorker worker;

    @ParameterizedTest
    @CsvSource({
        "true,none",
        "false,none",
        "true," + NO_AUTHOR,
        "false," + NO_AUTHOR,
        "true," + NO_TIME,
        "false," + NO_TIME
    })
    void aPostWhoseAnswerIsLostAppearsOnceThoughAnEqualOneIsOlder(boolean arrives, String leftOut) throws IOException {
        service.add("w", "remarks", "ANN").put("note", thread).put("words", "[bot] Try this.");
        pool.clock.advance(Duration.ofMinutes(10));
        start(NotesService.PROFILE.replaceAll(leftOut, ""));
        pool.clock.advance(Duration.ofMinutes(10));
        List<String> ids = List.of(lose(note("helper"), arrives), lose(reply("ann"), arrives));

        readBack();
        assertThat(ids.stream().map(id -> worker.result(id).state())).containsOnly(arrives ? SENT : WAITING);
        List<String> items = ids.stream().map(id -> worker.finish(id).item()).toList();
        // The posts of two agents are sent again in either order, so the reply's number is the service's to say.
        long newest = service.list("w", "remarks").stream()
                .mapToLong(remark -> remark.path("ref").asLong())
                .max()
                .orElseThrow();
        assertThat(items).containsExactly(arrives ? "home:3" : "", "work:" + newest);
        assertThat(service.list("h", "notes")).hasSize(1);
        assertThat(service.list("w", "remarks")).hasSize(2);
    }

    @Test
    void anItemOfTheAgentsNameOrInAnotherSectionIsNotThePost() throws IOException {
        start(NotesService.PROFILE);
        String id = lose(reply("helper"), false);
        service.add("w", "remarks", "helper").put("note", thread).put("words", "[bot] Try this.");
        service.add("h", "remarks", "bot").put("note", thread).put("words", "[bot] Try this.");

        readBack();
        assertThat(worker.result(id).state()).isEqualTo(WAITING);
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void equalPostsOfAgentsThatShareAnAccountEachGetAnItem(boolean answerHasId, boolean lastArrives)
            throws IOException {
        start(NotesService.PROFILE);
        Function<String, Post> post = answerHasId ? this::reply : NamedReadBackTest::note;
        assertThat(worker.send(post.apply("first")).state()).isEqualTo(SENT);
        List<String> ids = List.of(lose(post.apply("second"), true), lose(post.apply("third"), lastArrives));

        readBack();
        assertThat(ids.stream().map(id -> worker.result(id).state()))
                .containsExactly(SENT, lastArrives ? SENT : WAITING);
        assertThat(ids.stream().map(id -> worker.finish(id).item()).filter(item -> !item.isEmpty()))
                .doesNotHaveDuplicates();
        assertThat(answerHasId ? service.list("w", "remarks") : service.list("h", "notes"))
                .hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "vars:|answers: [{at: /held, then: pending}]\\nvars:|without showing it",
                "id: /ref\\n    parent|newest: 2\\n    id: /ref\\n    parent|may not reach back",
                "remarks\"\\n    id|remarks\"\\n    skip: {at: /hidden}\\n    id|does not have its thread"
            })
    void aPostThatTheProfileMayNotShowIsUnknown(String part, String replacement, String reason) throws IOException {
        start(NotesService.PROFILE.replace(part.translateEscapes(), replacement.translateEscapes()));
        String id = lose(Post.reply("ann", "work:99", "Try this."), false);
        for (int n = 0; n < 3; n++) {
            service.add("w", "remarks", "cat").put("note", thread).put("words", "Noise " + n);
        }

        readBack();
        assertThat(worker.result(id).state()).isEqualTo(UNKNOWN);
        assertThat(worker.result(id).reason()).contains(reason);
    }

    @Test
    void aWindowThatReachesBackShowsThatAPostIsAbsent() throws IOException {
        service.add("w", "remarks", "cat").put("note", thread).put("words", "Earlier");
        service.add("w", "remarks", "cat").put("note", thread).put("words", "Later");
        service.add("w", "remarks", "cat").put("note", thread).put("words", "Last");
        pool.clock.advance(Duration.ofMinutes(10));
        start(NotesService.PROFILE.replace("    parent: /note", "    parent: /note\n    newest: 2"));
        String id = lose(reply("ann"), false);

        readBack();
        assertThat(worker.result(id).state()).isEqualTo(WAITING);
    }

    @ParameterizedTest
    @CsvSource({"words,<p>[Bot] Try this!</p>", "ref,", "by,"})
    void aPostThatTheBoardShowsOddlyIsNotSentAgain(String field, String value) throws IOException {
        start(NotesService.PROFILE);
        String id = lose(reply("ann"), true);
        service.list("w", "remarks").get(0).put(field, value);

        readBack();
        assertThat(worker.result(id).state()).isEqualTo(UNKNOWN);
    }

    @Test
    void aPostInASectionThatCannotBeReadIsNotSentAgain() throws IOException {
        start(NotesService.PROFILE);
        String id = lose(reply("ann"), true);
        pool.board.intercept((arrival, own) ->
                arrival.target().startsWith("/spaces/w") ? Answer.json(404, "{}") : Answer.json(200, "[]"));

        worker.pollUntil(() -> {
            pool.clock.advance(Duration.ofMinutes(10));
            worker.pollAWhile();
            return worker.result(id).state() != DOUBT;
        });
        assertThat(worker.result(id).state()).isEqualTo(UNKNOWN);
        assertThat(worker.result(id).reason()).contains("section has not been read");
    }

    @Test
    void aSectionThatHasBegunToFailDoesNotKeepAnothersPostInDoubt() throws IOException {
        start(NotesService.PROFILE);
        String id = lose(reply("ann"), true);
        service.brokenSpace = "h";

        worker.pollUntil(() -> {
            pool.clock.advance(Duration.ofMinutes(10));
            worker.pollAWhile();
            return worker.result(id).state() != DOUBT;
        });
        assertThat(worker.result(id).state()).isEqualTo(SENT);
        assertThat(pool.hash(Key.POLL)).doesNotContainKey("section:home:read_failing");
    }

    private static Post note(String agent) {
        return Post.named("note", agent, Map.of("headline", "A title", "message", " Two\nlines ", "rank", 1))
                .withSection("home");
    }

    private Post reply(String agent) {
        return Post.reply(agent, "work:" + thread, "Try this.\n");
    }

    private void start(String profile) throws IOException {
        worker = pool.with(service.flags(profile)).stepped().load();
    }

    /** Sends a post whose answer is lost, before or after the service has acted on it. */
    private String lose(Post post, boolean arrives) {
        service.onWrite = write -> {
            if (arrives) {
                Answer unused = write.get();
            }
            return Answer.hangUp();
        };
        PostResult result = worker.send(post);
        assertThat(result.state()).isEqualTo(DOUBT);
        service.onWrite = Supplier::get;
        pool.clearHolds();
        return result.id();
    }

    private void readBack() {
        advancePastAll(pool, Key.DOUBTS);
        worker.pollUntil(() -> pool.redis().zcard(pool.key(Key.DOUBTS)) == 0);
    }
}
