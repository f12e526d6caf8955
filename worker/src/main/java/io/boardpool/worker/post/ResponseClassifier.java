package io.boardpool.worker.post;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.AttemptResult;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.profile.AnswerRule;
import io.boardpool.worker.profile.WriteSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Decides what the board's answer to a post means, and takes secrets out of it. */
record ResponseClassifier(FilledPost post) {
    private static final int LONGEST_RESPONSE = 8192;
    private static final int LONGEST_PENDING_RESPONSE = 65_536;
    private static final int LONGEST_VALUE = 500;

    Optional<String> issuedSecret(Outcome outcome) {
        if (!(outcome instanceof Outcome.Answered answer) || answer.status() / 100 != 2) {
            return Optional.empty();
        }
        JsonNode json = Json.readOrMissing(answer.text());
        return secretPlaces().stream()
                .map(at -> Json.text(json.at(at)))
                .filter(secret -> !secret.isEmpty())
                .findFirst();
    }

    /** {@code secrets} are all that the answer could repeat. */
    AttemptResult classify(Outcome outcome, List<String> secrets) {
        String what = redact(outcome.describe(), secrets);
        if (outcome instanceof Outcome.Answered answer) {
            return classify(answer, what, secrets);
        }
        if (outcome instanceof Outcome.Unusable unusable) {
            int status = unusable.status();
            // A 303 is how a server says "done, look there".
            boolean refused = status >= 300 && status < 500 && status != 303 && status != 403 && status != 429;
            return new AttemptResult(
                    refused ? Kind.FAILED : Kind.DOUBT, status, "", "the board answered with " + what, false);
        }
        if (outcome instanceof Outcome.NotSent unsent) {
            return new AttemptResult(unsent.turnedAway() ? Kind.TURNED_AWAY : Kind.RETRY, 0, "", what, false);
        }
        return new AttemptResult(Kind.DOUBT, 0, "", what, false);
    }

    private AttemptResult classify(Outcome.Answered answer, String what, List<String> secrets) {
        JsonNode json = Json.readOrMissing(answer.text());
        Optional<AnswerRule> rule = answer.rule();
        Kind kind = rule.flatMap(met -> kindBy(met, answer, json)).orElseGet(() -> kindOf(answer, json));
        boolean isSuccess = answer.status() / 100 == 2;
        boolean pending = kind == Kind.SENT
                && rule.filter(met -> met.then() == AnswerRule.Then.PENDING).isPresent();
        String reason = "the board answered " + what;
        if (kind == Kind.SENT) {
            reason = pending ? "the board took it, but does not show it yet; its response may say what it needs" : "";
        } else if (isSuccess) {
            reason += json.isMissingNode() && rule.isEmpty() ? " without JSON" : ", with signs of a refusal";
        }
        String response = redactBody(withoutSecretFields(answer.text()), secrets);
        String item = kind == Kind.SENT ? redact(post.itemIn(json), secrets) : "";
        return new AttemptResult(
                kind,
                answer.status(),
                pending ? shortenPending(response) : shorten(response, LONGEST_RESPONSE),
                reason,
                answer.boardWait() != null,
                item);
    }

    /**
     * Empty if the status decides. A rule that says "not taken" leads to another attempt, by the pool or by the agent,
     * so it is not believed against signs that the board may have acted.
     */
    private Optional<Kind> kindBy(AnswerRule rule, Outcome.Answered answer, JsonNode json) {
        int status = answer.status();
        boolean namesStatus = rule.statuses().contains(status);
        if (rule.then() == AnswerRule.Then.PENDING) {
            return Optional.of(Kind.SENT).filter(sent -> namesStatus || status / 100 == 2);
        }
        boolean waits = rule.then() == AnswerRule.Then.WAIT;
        if (status / 100 == 2) {
            boolean onlyWords = rule.field().isEmpty() && !rule.contains().isEmpty();
            boolean hasId = post.write()
                    .flatMap(write -> write.spec().creates())
                    .flatMap(WriteSpec.Creates::id)
                    .filter(id -> !id.textIn(json).isEmpty())
                    .isPresent();
            if (hasId && (waits || onlyWords)) {
                return Optional.of(Kind.SENT);
            }
        }
        // A field such as "ok": false marks every error alike, also one that came after the post was stored.
        if (!namesStatus
                && (status == 429 || (status >= 500 && (waits || rule.contains().isEmpty())))) {
            return Optional.empty();
        }
        return Optional.of(waits ? Kind.TURNED_AWAY : Kind.FAILED);
    }

    private Kind kindOf(Outcome.Answered answer, JsonNode json) {
        return switch (answer.status() / 100) {
            // A 200 that is not JSON may be a CDN's or a portal's, and not the board's at all.
            case 2 ->
                answer.body().length == 0 || !json.isMissingNode() || isPlainReceipt(answer) ? Kind.SENT : Kind.DOUBT;
            case 4 -> answer.isTurnedAway() ? Kind.TURNED_AWAY : answer.status() == 429 ? Kind.RETRY : Kind.FAILED;
            default -> Kind.DOUBT;
        };
    }

    /** Such as "OK" or "Created", for a write that needs nothing from its answer. A portal answers 200 with a page. */
    private boolean isPlainReceipt(Outcome.Answered answer) {
        boolean needsNothing = post.write()
                .filter(write -> !write.issuesSecret()
                        && write.spec().creates().flatMap(WriteSpec.Creates::id).isEmpty())
                .isPresent();
        boolean isPlain = answer.header("content-type").startsWith("text/plain")
                && !answer.text().contains("<");
        return needsNothing && (answer.status() == 201 || isPlain);
    }

    /** Where paths are taken, a post can reach the route that issues a secret under another spelling. */
    private List<JsonPointer> secretPlaces() {
        Stream<Write> writes =
                post.profile().paths().isPresent() ? post.profile().writes().values().stream() : post.write().stream();
        return writes.flatMap(write -> write.spec().keepSecret().stream()).toList();
    }

    /** Removes each field that has the name of one with a secret, at any depth. */
    private String withoutSecretFields(String response) {
        List<String> names = secretPlaces().stream()
                .filter(at -> !at.matches())
                .map(at -> at.last().getMatchingProperty())
                .filter(response::contains)
                .toList();
        if (names.isEmpty()) {
            return response;
        }
        JsonNode json = Json.readOrMissing(response);
        names.forEach(name -> json.findParents(name).forEach(node -> ((ObjectNode) node).remove(name)));
        return json.isMissingNode() ? "[withheld: it may hold a secret]" : Json.write(json);
    }

    /** JSON can spell a secret with escapes of its own choice, which writing it anew removes. */
    private static String redactBody(String body, List<String> secrets) {
        String clean = redact(body, secrets);
        String respelled = Json.write(Json.readOrMissing(clean));
        String cleaner = redact(respelled, secrets);
        return cleaner.equals(respelled) ? clean : cleaner;
    }

    private static String redact(String text, List<String> secrets) {
        String clean = text;
        for (String secret : secrets) {
            // A caller's placeholder bearer, such as "x", is no secret, and replacing it would wreck the answer.
            if (secret.length() >= 6) {
                clean = Secret.redact(clean, secret);
            }
        }
        return clean;
    }

    /** It may hold a challenge, which must stay whole. So only what repeats the post's own text is cut at first. */
    private String shortenPending(String response) {
        String own = PostTexts.normalised(
                String.join(" ", post.args().valueStream().map(Json::text).toList()));
        return response.length() <= LONGEST_RESPONSE
                ? response
                : shorten(cut(response, value -> own.contains(PostTexts.normalised(value))), LONGEST_PENDING_RESPONSE);
    }

    /** A board may repeat a post's text in its answer. With its long values cut, the answer is still JSON and has its ids. */
    private static String shorten(String response, int longest) {
        String text = response.length() <= longest ? response : cut(response, value -> true);
        return text.length() <= longest ? text : Text.printable(text, longest);
    }

    private static String cut(String response, Predicate<String> mayCut) {
        JsonNode json = Json.readOrMissing(response);
        return json.isMissingNode() ? response : Json.write(cutValues(json, mayCut));
    }

    private static JsonNode cutValues(JsonNode json, Predicate<String> mayCut) {
        if (json instanceof ObjectNode object) {
            object.properties().forEach(field -> field.setValue(cutValues(field.getValue(), mayCut)));
        } else if (json instanceof ArrayNode array) {
            IntStream.range(0, array.size()).forEach(n -> array.set(n, cutValues(array.get(n), mayCut)));
        }
        return json.isString() && json.asString().length() > LONGEST_VALUE && mayCut.test(json.asString())
                ? StringNode.valueOf(Text.printable(json.asString(), LONGEST_VALUE))
                : json;
    }
}
