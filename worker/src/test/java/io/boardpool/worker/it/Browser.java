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
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** A headless Chromium with one tab. {@code -Dbrowser} names the program. */
final class Browser implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("DevTools listening on (ws://\\S+)\\R");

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

    /** Gives the password at the first prompt only, as a person would. The browser must repeat it by itself. */
    void open(String url, String password) {
        tools.call("Fetch.enable", Map.of("handleAuthRequests", true, "patterns", List.of(Map.of("urlPattern", url))));
        CompletableFuture<JsonNode> loaded = tools.send("Page.navigate", Map.of("url", url));
        tools.call("Fetch.continueRequest", Map.of("requestId", awaitRequest("Fetch.requestPaused")));
        Map<String, String> answer = Map.of("response", "ProvideCredentials", "username", "", "password", password);
        tools.call(
                "Fetch.continueWithAuth",
                Map.of("requestId", awaitRequest("Fetch.authRequired"), "authChallengeResponse", answer));
        eventually("the page").until(loaded::isDone);
        tools.call("Fetch.disable", Map.of());
    }

    String evaluate(String expression) {
        JsonNode reply = tools.call("Runtime.evaluate", Map.of("expression", "String(" + expression + ")"));
        assertThat(reply.has("exceptionDetails")).as("%s", reply).isFalse();
        return Json.text(reply.path("result"), "value");
    }

    /** What a person sees of the first match; empty if it is missing or hidden. */
    String text(String selector) {
        return evaluate(
                "(node => node?.checkVisibility() ? node.innerText : '')(document.querySelector('" + selector + "'))");
    }

    void awaitText(String selector, String... parts) {
        eventually(selector).untilAsserted(() -> assertThat(text(selector)).contains(parts));
    }

    private String awaitRequest(String event) {
        return Json.text(
                eventually(event)
                        .until(() -> tools.events(event), seen -> !seen.isEmpty())
                        .get(0),
                "requestId");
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
