package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.testkit.TestRedis;
import io.boardpool.testkit.TestTools;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.file.PathUtils;
import tools.jackson.databind.JsonNode;

/** A real Gitea that listens on loopback and calls nobody, with the users {@code bot} and {@code ann}. */
final class GiteaServer implements AutoCloseable {
    private static final boolean IS_ROOT = "root".equals(System.getProperty("user.name"));

    /** Gitea refuses to run as root. */
    private static final String USER = IS_ROOT ? "nobody" : System.getProperty("user.name");

    private static final String SETTINGS = """
            RUN_USER = %s
            WORK_PATH = %s
            [server]
            HTTP_ADDR = 127.0.0.1
            HTTP_PORT = %d
            ROOT_URL = %s/
            OFFLINE_MODE = true
            DISABLE_SSH = true
            [database]
            DB_TYPE = sqlite3
            SQLITE_JOURNAL_MODE = WAL
            [security]
            INSTALL_LOCK = true
            [cron.update_checker]
            ENABLED = false
            [picture]
            DISABLE_GRAVATAR = true
            [api]
            MAX_RESPONSE_ITEMS = %d
            [log]
            LEVEL = Warn
            """;

    /** Fewer than the profile asks for, so that few records make several pages, each of them short. */
    static final int PAGE = 5;

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final int port = TestRedis.freePort();
    private final Map<String, String> tokens = new HashMap<>();
    private final Path program = TestTools.find("gitea");
    private final Path home = Files.createTempDirectory("boardpool-gitea-");
    private final Process server;
    private final Thread hook;

    GiteaServer() throws IOException, InterruptedException {
        Path settings = Files.writeString(home.resolve("app.ini"), SETTINGS.formatted(USER, home, port, url(), PAGE));
        for (Path path : List.of(home, settings)) {
            Files.setOwner(
                    path, path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER));
        }
        TestTools.run(command("migrate"));
        for (String name : List.of("bot", "ann")) {
            TestTools.run(command("admin user create --random-password --must-change-password=false --username " + name
                    + " --email " + name + "@example.invalid"));
            String printed = TestTools.run(command("admin user generate-access-token --raw --scopes all -u " + name));
            tokens.put(name, printed.substring(printed.lastIndexOf('\n') + 1));
        }
        server = command("web")
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("web.log").toFile())
                .start();
        hook = new Thread(server::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(hook);
        eventually("Gitea to answer")
                .failFast(() -> assertThat(server.isAlive())
                        .as(Files.readString(home.resolve("web.log")))
                        .isTrue())
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> call("bot", "GET", "/version", Map.of()).has("version"));
    }

    String url() {
        return "http://127.0.0.1:" + port;
    }

    String token(String user) {
        return Objects.requireNonNull(tokens.get(user));
    }

    /** Calls the API, past the pool. */
    JsonNode call(String user, String method, String route, Map<String, ?> body)
            throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url() + "/api/v1" + route))
                .header("Authorization", "token " + token(user))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body.isEmpty() ? "" : Json.write(body)))
                .build();
        HttpResponse<String> answer = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode())
                .as("%s %s: %s", method, route, answer.body())
                .isBetween(200, 299);
        return answer.body().isEmpty() ? Json.object() : Json.read(answer.body());
    }

    private ProcessBuilder command(String words) {
        List<String> all = new ArrayList<>();
        if (IS_ROOT) {
            all.addAll(List.of("setpriv", "--reuid=" + USER, "--regid=65534", "--clear-groups"));
        }
        all.addAll(
                List.of(program.toString(), "--config", home.resolve("app.ini").toString()));
        all.addAll(List.of(words.split(" ", -1)));
        ProcessBuilder command = new ProcessBuilder(all).directory(home.toFile());
        command.environment().clear();
        // conda-forge puts git beside it.
        command.environment()
                .putAll(Map.of("HOME", home.toString(), "USER", USER, "PATH", program.getParent() + ":/usr/bin:/bin"));
        return command;
    }

    @Override
    public void close() throws IOException {
        List<ProcessHandle> children = server.descendants().toList();
        server.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
        Runtime.getRuntime().removeShutdownHook(hook);
        PathUtils.deleteDirectory(home);
    }
}
