package io.boardpool.worker.post;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.outbox.WriteCall;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.OneShotBody;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.Section;
import io.boardpool.worker.profile.Template;
import io.boardpool.worker.profile.WriteSpec;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A post as it goes out under one account. Its methods throw an {@link IllegalArgumentException}, whose message has no
 * value in it, if a value does not fit its place or the profile has changed since the post was admitted.
 *
 * @param write empty for a path that is none of the writes' routes
 * @param thread the board's own id of the thread that it writes to, or empty
 * @param args empty for a path post
 * @param key what stands for {@code {key}}
 * @param body empty if it has none
 */
public record FilledPost(
        WriteProfile profile,
        Optional<Write> write,
        Section section,
        String thread,
        JsonNode args,
        String account,
        String key,
        String target,
        String body) {

    static FilledPost of(WriteProfile profile, StoredPost post, String account) {
        String key = keyOf(profile, post);
        if (!post.call().args().isEmpty()) {
            return named(profile, post.call(), account, key);
        }
        WriteProfile.Paths paths = profile.paths()
                .orElseThrow(() -> new IllegalArgumentException("this board's profile takes no path and body"));
        String body = account.equals(post.agent())
                ? post.body()
                : Json.write(
                        Json.readObject(post.body()).orElseGet(Json::object).put(paths.authorField(), account));
        return byPath(profile, post.path(), body, account, key);
    }

    static FilledPost byPath(WriteProfile profile, String path, String body, String account, String key) {
        WriteCall call = profile.callAt(path);
        Optional<Write> write = Optional.ofNullable(profile.writes().get(call.write()));
        Section section = profile.board().sections().get(0);
        return new FilledPost(profile, write, section, call.thread(), Json.object(), account, key, path, body);
    }

    static FilledPost named(WriteProfile profile, WriteCall call, String account, String key) {
        Write write = profile.writes().get(call.write());
        Optional<Section> section = call.section().isEmpty()
                ? profile.board().sections().stream().findFirst()
                : profile.board().section(call.section());
        if (write == null || section.isEmpty()) {
            throw new IllegalArgumentException("the board no longer has its " + (write == null ? "write" : "section"));
        }
        ObjectNode args = Json.readObject(call.args())
                .orElseGet(Json::object)
                .retain(write.arguments().keySet());
        Map<String, String> values = withArguments(ownValues(profile, section.get(), account, key), args);
        JsonNode body = write.body().fill(args, values);
        return new FilledPost(
                profile,
                Optional.of(write),
                section.get(),
                call.thread(),
                args,
                account,
                key,
                write.spec().route().route(values),
                body.isMissingNode() ? "" : Json.write(body));
    }

    /** Differs between agents, which may share an account. It has the form of a UUID, which some boards ask for. */
    static String keyOf(String agent, String postId, String agentsKey) {
        String digest = Digests.of(agent, agentsKey.isEmpty() ? postId : "", agentsKey);
        return UUID.nameUUIDFromBytes(digest.getBytes(UTF_8)).toString();
    }

    /** The same for every attempt, whichever worker makes it. */
    private static String keyOf(WriteProfile profile, StoredPost post) {
        String key = post.result().key();
        if (profile.paths().isEmpty() || !profile.board().account().isEmpty()) {
            return keyOf(post.agent(), post.id(), key);
        }
        // As in release 0.1.0, where each agent is its own account.
        if (key.matches("[!-~]{1,128}")) {
            return key;
        }
        return "boardpool-" + (key.isEmpty() ? Digests.of(post.id(), post.path(), post.body()) : Digests.of(key));
    }

    /** The body, or a missing node. */
    public JsonNode json() {
        return Json.read(body);
    }

    BoardRequest request(String caller, String secret) {
        Map<String, String> headers = headers(Secret.fitsHeader(secret) ? secret : "");
        String type = body.isEmpty() || headers.containsKey("Content-Type") ? "" : "application/json";
        String verb = write.map(known -> known.spec().verb()).orElse("POST");
        return BoardRequest.write(caller, verb, target, headers, new OneShotBody(type, body.getBytes(UTF_8)));
    }

    /** A write's own headers replace the profile's of the same name, but never those of its {@code auth}. */
    Map<String, String> headers(String secret) {
        BoardProfile board = profile.board();
        Map<String, String> values = ownValues(profile, section, account, key);
        Map<String, Template> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        own.putAll(write.map(known -> known.spec().headers())
                .orElseGet(() -> profile.paths().orElseThrow().headers()));
        board.spec().auth().keySet().forEach(own::remove);
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(board.headers(values, secret));
        headers.putAll(Template.headers(own, withArguments(values, args)));
        return headers;
    }

    /** The id on the change stream of what it made; empty if neither the answer nor the post itself has that. */
    String itemIn(JsonNode answer) {
        String id = write.flatMap(known -> known.spec().creates())
                .flatMap(WriteSpec.Creates::id)
                .map(selector -> selector.textIn(answer))
                .orElseGet(this::idInBody);
        return id.length() > 1000 ? "" : section.idOf(Text.escaped(id));
    }

    /** The body may give the item its id, under the collection's own name for it. */
    private String idInBody() {
        return write.flatMap(known -> known.collection()
                        .map(collection -> collection.fields().id())
                        .filter(id ->
                                known.body().json().at(id.at()).asString("").matches("\\{(account|key)}")))
                .map(id -> id.textIn(json()))
                .orElse("");
    }

    private static Map<String, String> ownValues(WriteProfile profile, Section section, String account, String key) {
        Map<String, String> values = profile.board().values(section, account);
        values.put("key", key);
        return values;
    }

    private static Map<String, String> withArguments(Map<String, String> own, JsonNode args) {
        Map<String, String> values = new HashMap<>(own);
        args.forEachEntry((name, value) -> values.putIfAbsent(name, Json.text(value)));
        return values;
    }

    /** Leaves the body out. */
    @Override
    public String toString() {
        return "a post by " + Text.quoted(account);
    }
}
