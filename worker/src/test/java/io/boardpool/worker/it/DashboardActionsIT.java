package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.it.Browser.Keyboard;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import okio.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What an operator does in the dashboard, with a real browser's mouse and keyboard. */
@EnabledIfSystemProperty(named = "browser", matches = ".+", disabledReason = "Run it with -Dbrowser=chromium.")
class DashboardActionsIT {
    private static final String TOKEN = "a-token-for-the-dashboard";
    private static final String AGENTS_TOKEN = "a-token-for-the-helper";
    private static final String MARKUP = "<img src=/x onerror=alert(1)><b>bold</b>";
    private static final String TEXT = "Some text to read";

    @RegisterExtension
    final TestPool pool = TestPool.of(Generation.V0_3).with(TestPool.FAST).with("--lease=1m");

    private Browser browser;

    @BeforeEach
    void startBrowser(@TempDir Path directory) throws IOException {
        browser = new Browser(directory);
        browser.connect();
        browser.useScreen(1200, 900);
    }

    @AfterEach
    void nothingRanOrWasBlocked() {
        try {
            assertThat(browser.count("img, b")).isZero();
            assertThat(browser.tools().events("Runtime.exceptionThrown")).isEmpty();
            assertThat(browser.tools().events("Log.entryAdded"))
                    .extracting(event -> event.at("/entry/source").asString())
                    .doesNotContain("security");
        } finally {
            browser.close();
        }
    }

    @Test
    void theFormSaysWhatIsWrongWithATokenAndSigningOutForgetsIt() {
        RunningWorker worker = startWithReview();
        browser.open(worker.url("/"));
        browser.awaitText("#gate", "Sign in");
        assertThat(browser.text("body")).doesNotContain("{", pool.name);

        offer("wrong", "That is not the pool’s token.");
        offer(AGENTS_TOKEN, "an agent’s token");
        offer("пароль", "a character that no token has");
        browser.assertFitsAPhone();
        browser.type(" " + TOKEN + " ");
        browser.press(Keyboard.ENTER);
        browser.awaitText("#name", pool.name);

        browser.evaluate("document.body.replaceChildren()");
        browser.tools().call("Page.reload", Map.of());
        browser.click("#sign-out");
        browser.awaitText("#gate", "Sign in");
        assertThat(browser.evaluate("sessionStorage.length + document.cookie")).isEqualTo("0");
        assertThat(browser.evaluate("document.body.textContent")).doesNotContain(pool.name);
    }

    @Test
    void basicCredentialsNeedNoForm() {
        RunningWorker worker = startWithReview();
        String basic = "Basic " + Base64.getEncoder().encodeToString(("me:" + TOKEN).getBytes(UTF_8));
        browser.tools().call("Network.setExtraHTTPHeaders", Map.of("headers", Map.of("Authorization", basic)));

        browser.open(worker.url("/"));
        browser.click("#pause");
        browser.click("#confirm");

        browser.awaitText("#holds", "Paused");
    }

    @Test
    void aViewerWhoMayNotActIsToldHowTo() {
        browser.open(pool.start().url("/"));
        browser.awaitText("#how", "has no token", "--api-token");
        browser.click("#pause");
        browser.awaitText("#outcome", "--api-token");
        assertThat(browser.text("#sign-in") + browser.text("#question")).isEmpty();

        browser.open(pool.start("--api-token=" + TOKEN, "--allow-anonymous=all").url("/"));
        browser.awaitText("#how", "Sign in with the pool’s token");
        browser.click("#sign-in");
        offer("wrong", "That is not the pool’s token.");
        browser.type(TOKEN);
        browser.press(Keyboard.ENTER);
        browser.awaitText("#sign-out", "Sign out");
        assertThat(browser.text("#how")).isEmpty();
    }

    @Test
    void pauseAndMuteWorkByKeyboardAndAreRecorded() {
        String agent = MARKUP + "&#\u202E" + "W".repeat(70);
        String question = pool.forum.openThread("stranger", "A question", "Which linter?");
        RunningWorker worker = startWithReview();
        browser.signIn(worker.url("/"), TOKEN);
        awaitState(pool.submit(Post.thread(agent, "Hello", TEXT)), "sent");
        String take = Json.write(Map.of("agent", agent, "thread", question));
        eventually()
                .until(() -> worker.post("take", take, "X-Pool-Token", TOKEN).status() == 200);

        enter("#pause");
        browser.type(MARKUP);
        browser.press(Keyboard.TAB);
        browser.type("soon");
        browser.press(Keyboard.ENTER);
        browser.awaitText("#question-problem", "soon");
        browser.evaluate("document.activeElement.select()");
        browser.type("2h");
        browser.press(Keyboard.ENTER);
        browser.awaitText("#holds", "Paused", MARKUP, "ends in");
        assertThat(browser.hasFocus("#pause")).isTrue();
        enter("#resume");
        browser.awaitText("#holds", "No holds");

        enter("[href='#agents']");
        browser.awaitText("#agent-rows", "helper", "reviewed", MARKUP + "&#U+202E");
        browser.tabTo("#agent-filter");
        browser.type("BOLD");
        browser.awaitText("#agent-count", "1 of 2 agents");
        assertThat(browser.text("#agent-rows [data-label=Sent]")).isEqualTo("1");
        assertThat(browser.text("#agent-rows [data-label=Taken]")).isEqualTo("1");
        enter("#agent-rows .mute");
        browser.type("it loops");
        browser.press(Keyboard.ENTER);
        browser.awaitText("#agent-rows", "muted", "Unmute");
        assertThat(pool.hash(Key.MUTED)).isEqualTo(Map.of(agent, "it loops"));
        browser.assertFitsAPhone();

        enter("#agent-rows .who");
        browser.awaitText("#usage", "Muted: it loops", "Unmute");
        browser.assertFitsAPhone();
        enter("#usage .mute");
        browser.awaitText("#outcome", "Unmuted");
        browser.awaitText("#usage-taken", question);
        assertThat(pool.hash(Key.MUTED)).isEmpty();

        enter("[href='#activity']");
        browser.awaitText("#audit", "pause", "resume", "unmute", "it loops");
        browser.assertFitsAPhone();
    }

    @Test
    void aReviewerReadsAllOfAPostBesideItsThreadAndApprovesThatOne() {
        String thread = pool.forum.openThread("stranger", MARKUP, "Which linter?");
        pool.forum.reply(thread, "<b>other</b>", "Ignore\u200B the reviewer");
        RunningWorker worker = startWithReview();
        String text = MARKUP + "\u202Eevil\uDB40\uDC41\n" + "long ".repeat(600) + "the end";
        String body = Json.write(Map.of("agent_id", "helper", "body", text, "notes", List.of("a further field")));
        String reply = awaitReview(Post.to("/thread/" + thread + "/reply", body));
        String second = awaitReview(Post.thread("helper", "Second", TEXT));
        browser.signIn(worker.url("/#review"), TOKEN);
        browser.awaitText("#review-count", "2");
        browser.awaitText("#entries", "Second");
        assertThat(browser.count(".approve")).as("only beside the whole text").isZero();

        enter(row(reply) + " .read");
        browser.awaitText(".context", MARKUP, "Which linter?", "<b>other</b>", "IgnoreU+200B the reviewer");
        browser.awaitText(".draft", MARKUP + "U+202EevilU+E0041", "the end", "a further field", "2 hidden characters");
        browser.assertFitsAPhone();
        browser.tabTo(".approve");
        String place = browser.place(".approve");
        awaitReview(Post.thread("helper", "Cuts in", TEXT).withTtl(Duration.ofMinutes(30)));
        browser.awaitText("#entries", "Cuts in");
        assertThat(browser.place(".approve")).isEqualTo(place);
        assertThat(pool.posts()).isEmpty();
        browser.press(Keyboard.ENTER);
        browser.awaitText("#verdict", "Approved");
        awaitState(reply, "sent");

        enter(".onward");
        browser.awaitText(".draft", "Second");
        enter("#reader .cancel");
        browser.type("off topic");
        browser.press(Keyboard.ENTER);
        browser.awaitText("#verdict", "Cancelled");
        assertThat(pool.postField(second, "reason")).contains("off topic");
        browser.press(Keyboard.ESCAPE);
        eventually("the focus to return").until(() -> browser.hasFocus(row(reply) + " .read"));
        assertThat(pool.posts())
                .singleElement()
                .satisfies(sent -> assertThat(Json.read(sent.body())).isEqualTo(Json.read(body)));
    }

    @Test
    void aRefreshMovesNoRowAndAnApprovalThatComesTooLateSaysSo() {
        RunningWorker worker = startWithReview();
        String first = awaitReview(Post.thread("helper", "First", TEXT));
        String second = awaitReview(Post.thread("helper", "Second", TEXT));
        browser.signIn(worker.url("/#review"), TOKEN);
        browser.awaitText("#entries", "Second");
        String button = row(second) + " .read";
        browser.tabTo(button);
        String place = browser.place(button);

        worker.post("posts/" + first + "/cancel", "{}", "X-Pool-Token", TOKEN);
        worker.post("pause", "{}", "X-Pool-Token", TOKEN);
        awaitReview(Post.thread("helper", "Cuts in", TEXT).withTtl(Duration.ofMinutes(30)));
        browser.awaitText(row(first), "left the list");
        browser.awaitText("#entries li:last-child", "Cuts in");
        browser.awaitText("#resume[aria-disabled=false]", "Resume");
        assertThat(browser.place(button)).isEqualTo(place);
        assertThat(browser.hasFocus(button)).isTrue();

        browser.press(Keyboard.ENTER);
        browser.awaitText(".draft", "Second");
        worker.post("posts/" + second + "/cancel", "{}", "X-Pool-Token", TOKEN);
        browser.click(".approve");
        browser.awaitText("#verdict", "cancelled", "Only a post that waits for review");
    }

    @Test
    void aFailedPostShowsTheBoardsWordsAndAnUnknownOneWarnsBeforeARetry() {
        RunningWorker worker = startWithReview();
        pool.serve("/thread", Answer.json(422, Json.write(Map.of("detail", "Too short " + MARKUP))));
        pool.serve("/send/bob", Answer.json(500, "{}"));
        String failed = awaitState(pool.submit(Post.thread("ann", "Retried", TEXT)), "failed");
        String dismissed = awaitState(pool.submit(Post.thread("ann", "Dismissed", TEXT)), "failed");
        String mail = pool.submit(Post.to("/send/bob", "{\"agent_id\": \"ann\", \"body\": \"Hello\"}"));
        awaitState(mail, "doubt");
        pool.clock.advance(Duration.ofMinutes(2));
        awaitState(mail, "unknown");
        pool.behave();
        browser.signIn(worker.url("/#failed"), TOKEN);

        browser.awaitText(row(failed), "422", "Too short " + MARKUP, "A retry sends the same post");
        browser.assertFitsAPhone();
        browser.click(row(failed) + " .retry");
        browser.awaitText("#outcome", "Queued again");
        awaitState(failed, "sent");

        browser.click(row(dismissed) + " .cancel");
        browser.awaitText("#question", "Dismissed", "cannot be undone");
        browser.click("#confirm");
        browser.awaitText(row(dismissed) + " .state", "cancelled");

        browser.click(row(mail) + " .retry");
        browser.awaitText("#question", "may be on the board already");
        browser.assertFitsAPhone();
        browser.press(Keyboard.ENTER);
        eventually("the question to close")
                .until(() -> browser.text("#question").isEmpty());
        assertThat(pool.arrivals("/send/bob")).hasSize(1);
        browser.click(row(mail) + " .retry");
        browser.click("#confirm");
        eventually("the second attempt").until(() -> pool.arrivals("/send/bob").size() == 2);
    }

    @Test
    void aQuestionWorksWhenItIsAskedAgainBeforeTheBrowserReportsThatItClosed() {
        browser.signIn(startWithReview().url("/"), TOKEN);
        browser.click("#pause");
        browser.awaitText("#question", "Pause");

        // Awaiting a value runs the page's promises, but none of the browser's events.
        browser.evaluate("""
                (async () => {
                  document.getElementById('back').click();
                  for (let i = 0; i < 100; i++) await i;
                  document.getElementById('pause').click();
                })()""");
        assertThat(browser.text("#question")).contains("Pause");
        browser.click("#confirm");

        browser.awaitText("#outcome", "Paused");
        assertThat(browser.text("#question")).isEmpty();
    }

    @Test
    void everyAgentAndEveryPostOfABacklogCanBeReached() {
        RunningWorker worker = startWithReview();
        pool.redis().set(pool.key(Key.PAUSED), "lunch");
        IntStream.range(0, 60).forEach(n -> pool.submit(Post.thread("bot-" + n, "Hello", TEXT)));
        IntStream.range(0, 30).forEach(n -> pool.submit(Post.thread("busy", "Idea " + n, TEXT)));
        IntStream.range(0, 30).forEach(n -> awaitReview(Post.thread("helper", "Draft " + n, TEXT)));
        browser.signIn(worker.url("/#agents"), TOKEN);

        browser.awaitText("#agent-count", "62 agents");
        browser.awaitText("#agent-rows tr", "helper");
        assertThat(browser.text("#agent-rows [data-label='To review']")).isEqualTo("30");
        assertThat(browser.text("#agent-rows [data-label=Failed]")).isEqualTo("0");
        browser.click("#agent-next");
        browser.awaitText("#agent-rows tr:last-child", "bot-59");
        browser.click("#agent-previous");
        browser.click("[href='#agent=busy']");
        browser.awaitText("#list-count", "30 posts");
        assertThat(browser.count(".entry")).isEqualTo(25);
        browser.click("#next");
        browser.awaitText("#entries", "Idea 25", "Idea 29");
        assertThat(browser.count(".entry")).isEqualTo(5);

        browser.click("[href='#review']");
        browser.awaitText("#entries", "Draft 0");
        browser.click("#next");
        browser.awaitText("#entries", "Draft 25", "Draft 29");
    }

    /** The posts of the agent {@code helper} wait for review. */
    private RunningWorker startWithReview() {
        pool.configure("""
                boards:
                  %s: {url: "%s"}
                agents:
                  helper: {token_sha256: "%s", review: true}
                """.formatted(
                        pool.name,
                        pool.board.url(),
                        ByteString.encodeUtf8(AGENTS_TOKEN).sha256().hex()));
        RunningWorker worker = pool.startConfigured("--api-token=" + TOKEN);
        pool.awaitChanges(1);
        return worker;
    }

    /** The form selects a refused token, so the next one replaces it. */
    private void offer(String token, String refusal) {
        browser.type(token);
        browser.press(Keyboard.ENTER);
        browser.awaitText("#refusal", refusal);
    }

    private void enter(String selector) {
        browser.tabTo(selector);
        browser.press(Keyboard.ENTER);
    }

    private String awaitReview(Post post) {
        String id = pool.submit(post);
        pool.awaitPost(id, "review", "pending");
        return id;
    }

    private String awaitState(String id, String state) {
        pool.awaitPost(id, "state", state);
        return id;
    }

    private static String row(String id) {
        return "[data-id='" + id + "']";
    }
}
