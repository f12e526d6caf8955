package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** A headless Chromium with one tab. {@code -Dbrowser} names the program. */
final class Browser implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("DevTools listening on (ws://\\S+)\\R");

    enum Keyboard {
        TAB("Tab", 9, ""),
        ENTER("Enter", 13, "\r"),
        ESCAPE("Escape", 27, "");

        private final String word;
        private final int code;
        private final String text;

        Keyboard(String word, int code, String text) {
            this.word = word;
            this.code = code;
            this.text = text;
        }
    }

    private final Process process;
    private final Thread hook = new Thread(this::kill);
    private final Path log;
    private DevTools tools;

    Browser(Path directory) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("browser"),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-port=0",
                "--user-data-dir=" + directory.resolve("profile")));
        if (System.getProperty("user.name").equals("root")) {
            // Chromium does not start as root with its sandbox.
            command.add("--no-sandbox");
        }
        command.add("about:blank");
        log = directory.resolve("log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("XDG_CONFIG_HOME", directory.toString());
        builder.environment().put("TMPDIR", directory.toString());
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Waits until the browser is up, and opens the tab. */
    void connect() {
        Matcher listening = eventually("the browser to listen")
                .failFast(() -> assertThat(process.isAlive())
                        .as("the browser runs: %s", Files.readString(log))
                        .isTrue())
                .until(() -> LISTENING.matcher(Files.readString(log)), Matcher::find);
        tools = DevTools.open(URI.create(listening.group(1)));
        List.of("Page", "Network", "Runtime", "Log").forEach(domain -> tools.call(domain + ".enable", Map.of()));
    }

    DevTools tools() {
        return tools;
    }

    /** A prompt for a password would hold the page up, as nobody answers it. */
    void open(String url) {
        tools.call("Page.navigate", Map.of("url", url));
    }

    /** Opens the page, and gives the token to its form. */
    void signIn(String url, String token) {
        open(url);
        awaitText("#gate", "Sign in");
        type(token);
        press(Keyboard.ENTER);
        awaitText("#link", "Live");
    }

    void type(String text) {
        tools.call("Input.insertText", Map.of("text", text));
    }

    void press(Keyboard key) {
        tools.call(
                "Input.dispatchKeyEvent",
                Map.of("type", "keyDown", "key", key.word, "windowsVirtualKeyCode", key.code, "text", key.text));
        tools.call(
                "Input.dispatchKeyEvent", Map.of("type", "keyUp", "key", key.word, "windowsVirtualKeyCode", key.code));
    }

    /** Presses Tab until the focus is on a match. */
    void tabTo(String selector) {
        for (int i = 0; i < 60 && !hasFocus(selector); i++) {
            press(Keyboard.TAB);
        }
        assertThat(hasFocus(selector)).as("the keyboard reaches %s", selector).isTrue();
    }

    boolean hasFocus(String selector) {
        return evaluate("document.activeElement.matches(" + Json.write(selector) + ")")
                .equals("true");
    }

    /** Clicks with the mouse in the middle of the first match, and so hits whatever covers it. */
    void click(String selector) {
        eventually(selector).until(() -> !text(selector).isEmpty());
        evaluate(find(selector) + ".scrollIntoView({block: 'center'})");
        JsonNode box = Json.read(place(selector));
        for (String type : List.of("mousePressed", "mouseReleased")) {
            tools.call(
                    "Input.dispatchMouseEvent",
                    Map.of(
                            "type",
                            type,
                            "button",
                            "left",
                            "clickCount",
                            1,
                            "x",
                            box.path("x").asDouble() + box.path("width").asDouble() / 2,
                            "y",
                            box.path("y").asDouble() + box.path("height").asDouble() / 2));
        }
    }

    /** The rectangle of the first match on the screen, as JSON. */
    String place(String selector) {
        return evaluate("JSON.stringify(" + find(selector) + ".getBoundingClientRect())");
    }

    int count(String selector) {
        return Integer.parseInt(evaluate("document.querySelectorAll(" + Json.write(selector) + ").length"));
    }

    void useScreen(int width, int height) {
        tools.call(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", width < 500));
    }

    /** {@code light} or {@code dark}. */
    void useScheme(String scheme) {
        Map<String, String> feature = Map.of("name", "prefers-color-scheme", "value", scheme);
        tools.call("Emulation.setEmulatedMedia", Map.of("features", List.of(feature)));
    }

    /** Turns the screen into a phone's. A name that is cut with an ellipsis does not count as overflowing. */
    void assertFitsAPhone() {
        useScreen(320, 640);
        eventually("nothing to overflow")
                .untilAsserted(() -> assertThat(evaluate("""
                [...document.querySelectorAll('html, body, body *')]
                    .filter(node => !node.closest('.who *, #usage-muted, #usage-muted *'))
                    .filter(node => node.getBoundingClientRect().right > 320
                        || (node instanceof HTMLElement && !node.matches('.who, input')
                            && node.scrollWidth > node.clientWidth))
                    .map(node => node.cloneNode().outerHTML)
                """)).isEmpty());
    }

    String evaluate(String expression) {
        JsonNode reply = tools.call("Runtime.evaluate", Map.of("expression", "String(" + expression + ")"));
        assertThat(reply.has("exceptionDetails")).as("%s", reply).isFalse();
        return Json.text(reply.path("result"), "value");
    }

    /** What a person sees of the first match; empty if it is missing or hidden. */
    String text(String selector) {
        return evaluate("(node => node?.checkVisibility() ? node.innerText : '')(" + find(selector) + ")");
    }

    void awaitText(String selector, String... parts) {
        eventually(selector).untilAsserted(() -> assertThat(text(selector)).contains(parts));
    }

    private static String find(String selector) {
        return "document.querySelector(" + Json.write(selector) + ")";
    }

    private void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(hook);
    }
}
