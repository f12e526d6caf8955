package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.testkit.WorkerProcess;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.it.Browser.Keyboard;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(named = "browser", matches = ".+", disabledReason = "Run it with -Dbrowser=chromium.")
class DashboardBrowserIT extends ProcessTestBase {
    private static final String TOKEN = "a-token-for-the-dashboard";
    private static final String MARKUP = "<img src=/x onerror=alert(1)><b>bold</b>";

    @Test
    void aPersonWithTheTokenSeesThePoolLive(@TempDir Path directory) throws IOException {
        pool.serve("/thread", Answer.json(429, "{}").withHeader("Retry-After", "600"));
        WorkerProcess worker = pool.launch("only", "--api-token=" + TOKEN);
        try (Browser browser = new Browser(directory)) {
            browser.connect();
            pool.awaitChanges(1);
            setTheBrowsersClockADayAhead(browser);
            browser.signIn(worker.url() + "/", TOKEN);

            browser.awaitText("#workers .leader", "only", "leader");
            browser.awaitText("#holds", "No holds");
            browser.awaitText("#changes", "baseline");
            aNewTitleAppearsAsText(browser);
            aRefusedPostWaitsUnderACountdown(browser);
            assertThat(colours(browser, "light")).isNotEqualTo(colours(browser, "dark"));
            browser.assertFitsAPhone();
            everyRequestWentToTheWorkerAndGotIn(browser, worker);

            // A bookmark may hold the token.
            browser.click("#sign-out");
            browser.awaitText("#gate", "Sign in");
            browser.open("http://me:" + TOKEN + "@" + worker.url().getAuthority());
            browser.awaitText("#link", "Live");

            outagesAreNamed(browser, worker);
        }
    }

    @Test
    void ofSeveralBoardsTheTroubledComeFirstAndTheKeyboardLeadsToEach(@TempDir Path directory) throws IOException {
        TestPool paused = pool.sibling("paused-" + "w".repeat(50));
        TestPool other = pool.sibling("other");
        pool.configure(pool, other, paused);
        RunningWorker worker = pool.startConfigured("--api-token=" + TOKEN, "--lease=1m");
        pool.redis().set(paused.key(Key.PAUSED), MARKUP);
        try (Browser browser = new Browser(directory)) {
            browser.connect();
            browser.signIn(worker.url("/"), TOKEN);

            browser.awaitText("#boards li", paused.name, "paused", MARKUP);
            browser.awaitText("#count", "3 boards", "1 in trouble");
            assertThat(browser.evaluate("document.querySelectorAll('img, b').length"))
                    .isEqualTo("0");
            browser.assertFitsAPhone();

            browser.press(Keyboard.TAB);
            pool.redis().set(paused.key(Key.PAUSED), "another reason");
            browser.awaitText("#boards li", "another reason");
            assertThat(browser.evaluate("document.activeElement.textContent")).isEqualTo(paused.name);
            browser.press(Keyboard.ENTER);
            browser.awaitText("#holds", "Paused", "another reason");

            browser.evaluate("document.getElementById('all').click()");
            browser.awaitText("#count", "3 boards");
            browser.type("OTHER");
            browser.awaitText("#count", "1 of 3 boards");
            browser.press(Keyboard.ENTER);
            browser.awaitText("#name", "other");

            pool.configure("boards: [");
            browser.awaitText("#config", "keeps its earlier settings");
            assertThat(browser.tools().events("Runtime.exceptionThrown")).isEmpty();
        }
    }

    private static void setTheBrowsersClockADayAhead(Browser browser) {
        String source = """
                Date = class extends Date {
                  constructor(...given) { super(...(given.length ? given : [Date.now()])); }
                  static now() { return super.now() + 86400000; }
                };
                """;
        browser.tools().call("Page.addScriptToEvaluateOnNewDocument", Map.of("source", source));
    }

    private void aNewTitleAppearsAsText(Browser browser) {
        pool.forum.openThread("stranger", MARKUP + "W".repeat(100), "text");
        browser.awaitText("#changes li", "stranger", "new thread", MARKUP);
        assertThat(browser.evaluate("document.querySelectorAll('img, b').length"))
                .isEqualTo("0");
    }

    private void aRefusedPostWaitsUnderACountdown(Browser browser) {
        pool.submit(Post.thread("my-agent", "Held back", "text"));
        browser.awaitText("#holds", "POST is backing off", "429");
        browser.awaitText("#posts", "my-agent", "waiting", "Held back");
        browser.awaitText(".plot.post", "1 refused (429)");
        assertThat(browser.evaluate("document.querySelectorAll('.post svg .refused').length"))
                .isEqualTo("1");

        // The board's ten minutes, with up to a fifth on top.
        String first = browser.text(".countdown");
        assertThat(first).matches("(9|10|11|12)m \\d\\ds");
        eventually("the countdown to run").until(() -> seconds(browser.text(".countdown")) < seconds(first));
    }

    private static int seconds(String countdown) {
        String[] parts = countdown.split("m |s", -1);
        return Integer.parseInt(parts[0]) * 60 + Integer.parseInt(parts[1]);
    }

    private static String colours(Browser browser, String scheme) {
        browser.useScheme(scheme);
        return browser.evaluate("getComputedStyle(document.body).backgroundColor");
    }

    private static void everyRequestWentToTheWorkerAndGotIn(Browser browser, WorkerProcess worker) {
        DevTools tools = browser.tools();
        assertThat(tools.events("Network.requestWillBeSent"))
                .extracting(event -> event.at("/request/url").asString())
                .filteredOn(url -> !url.startsWith("data:"))
                .containsOnly(
                        worker.url() + "/",
                        worker.url() + "/dashboard.json",
                        worker.url() + "/dashboard.json?part=viewer");
        // The page and its first request come before the token.
        assertThat(tools.events("Network.responseReceived"))
                .extracting(event -> event.at("/response/status").asInt())
                .filteredOn(status -> status != 200)
                .containsExactly(401, 401);
        // A request or a style that the policy blocks shows up only here.
        assertThat(tools.events("Log.entryAdded"))
                .extracting(event -> event.at("/entry/text").asString())
                .allMatch(text -> text.contains("status of 401"));
        assertThat(tools.events("Runtime.exceptionThrown")).isEmpty();
    }

    private void outagesAreNamed(Browser browser, WorkerProcess worker) {
        pool.server.stop();
        browser.awaitText("#outage", "cannot reach its Redis");
        pool.server.restart();
        browser.awaitText("#link", "Live");
        assertThat(browser.text("#outage")).isEmpty();
        worker.kill();
        browser.awaitText("#outage", "The worker cannot be reached");
    }
}
