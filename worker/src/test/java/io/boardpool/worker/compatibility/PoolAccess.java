package io.boardpool.worker.compatibility;

import io.lettuce.core.api.sync.RedisCommands;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Map;
import picocli.CommandLine;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The public ways into a running pool named {@code main}, of any release: Redis, HTTP and the command line. */
record PoolAccess(RedisCommands<String, String> redis, String redisUri, String workerUrl) {
    static final JsonMapper JSON = new JsonMapper();
    static final String PREFIX = "boardpool:{main}:";
    static final String API = "/v1/boards/main";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    JsonNode get(String target) {
        return JSON.readTree(fetch(workerUrl + target, ""));
    }

    /** Runs a command in this JVM, and returns its standard output. */
    String run(String words) {
        StringWriter out = new StringWriter();
        CommandLine commands = commandLine(Map.of()).setOut(new PrintWriter(out, true));
        if (commands.execute((words + " --redis=" + redisUri).split(" ", -1)) != 0) {
            throw new IllegalStateException(words + " failed: " + out);
        }
        return out.toString();
    }

    /** The body of a successful GET, or of a POST if {@code json} is not empty. */
    static String fetch(String url, String json) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url));
        if (!json.isEmpty()) {
            request.headers("Content-Type", "application/json", "Accept", "application/json, text/event-stream")
                    .POST(BodyPublishers.ofString(json));
        }
        HttpResponse<String> response =
                HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
        if (response.statusCode() >= 300) {
            throw new IllegalStateException(url + " gave " + response.statusCode() + ": " + response.body());
        }
        return response.body();
    }

    /** The commands of the release on the class path. The method that builds them is not public. */
    static CommandLine commandLine(Map<String, String> environment) {
        try {
            Method commands = Class.forName("io.boardpool.worker.cli.Main").getDeclaredMethod("commands", Map.class);
            commands.setAccessible(true);
            return (CommandLine) commands.invoke(null, environment);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Main.commands(Map) has changed", e);
        }
    }
}
