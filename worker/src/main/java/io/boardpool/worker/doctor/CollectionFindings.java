package io.boardpool.worker.doctor;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.listing.ListingTrial;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.Paging;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Puts the trial of one collection into words.
 *
 * @param answer to its first page, where that is known
 * @param redact takes the secret out of the board's text, which must happen before that is cut short
 */
record CollectionFindings(
        String topic,
        CollectionSpec spec,
        ListingTrial.Result result,
        Optional<Outcome.Answered> answer,
        boolean signed,
        UnaryOperator<String> redact) {
    private static final int MOST_POINTERS = 25;

    /** By key, why the pool cannot work without that pointer. */
    private static final Map<String, String> NEEDED = Map.of(
            "records", "No record can be read.",
            "id", "A record without an id is left out.",
            "parent", "A reply without its thread is left out.",
            "since.at", "Without a time there, the pool cannot ask for what changed.",
            "when", "New replies would not be noticed.");

    List<Finding> all() {
        List<Finding> findings = new ArrayList<>(List.of(page()));
        findings.addAll(records());
        findings.addAll(unfound());
        if (result.failure().isEmpty()
                && !result.route().isEmpty()
                && spec.get().isPresent()) {
            findings.add(paging());
            findings.add(
                    result.hasValidator()
                            ? Finding.ok(topic, "It has a validator, so an unchanged page can cost a 304 and no body.")
                            : Finding.note(
                                    topic,
                                    "It has no validator (ETag or Last-Modified), so each read fetches a body."));
        }
        return findings;
    }

    List<Finding> records() {
        return result.items().stream()
                .map(item -> Finding.ok(topic, describe(item)))
                .toList();
    }

    /** A line for each pointer that found nothing, and one on what is there to point to. */
    private List<Finding> unfound() {
        List<Finding> findings = new ArrayList<>();
        result.unfound().forEach((key, pointer) -> findings.add(unfound(key, pointer)));
        JsonNode body = answer.filter(any -> !findings.isEmpty())
                .flatMap(page -> Json.readPortable(page.text()))
                .orElse(MissingNode.getInstance());
        boolean inPage =
                result.unfound().containsKey("records") || result.unfound().containsKey("paging");
        String present = pointers(inPage ? body : body.at(spec.records()).path(0), "")
                .limit(MOST_POINTERS)
                .collect(Collectors.joining(" "));
        if (!present.isEmpty()) {
            findings.add(Finding.note(topic, (inPage ? "The answer has: " : "The first record has: ") + present));
        }
        return findings;
    }

    Finding unfound(String key, String pointer) {
        String what = key + ": " + pointer + " found nothing"
                + (key.matches("created|since.at") ? " that is a time. " : ". ");
        return NEEDED.containsKey(key)
                ? Finding.problem(topic, what + NEEDED.get(key) + " Correct the pointer.")
                : Finding.note(topic, what + "Correct the pointer, unless the board leaves it out here.");
    }

    private Finding page() {
        if (!result.failure().isEmpty()) {
            return Finding.problem(topic, result.failure() + ". " + advice());
        }
        if (result.route().isEmpty()) {
            return Finding.note(topic, "Not tried, since no thread on the first page has any.");
        }
        String counted = result.route() + " has " + result.records() + (result.records() == 1 ? " record" : " records");
        if (result.records() == 0) {
            return Finding.note(topic, counted + ", so no pointer into one was tried.");
        }
        if (result.usable() > 0) {
            return Finding.ok(topic, counted + ", and gave " + result.usable() + " of this collection.");
        }
        return spec.skip().isPresent()
                ? Finding.note(topic, counted + ", and none of this collection. Check skip.")
                : Finding.problem(topic, counted + ", and none that the pool can use. Check records and id.");
    }

    private String advice() {
        String unsigned =
                "The request had no secret. Give the profile an auth, and the board an account and a secrets file.";
        return switch (result.status()) {
            case 0 -> "Check the board's URL, its robots.txt and the network.";
            case 200 ->
                "Check get, records and paging, and whether the board needs the header Accept: application/json.";
            case 401 -> signed ? "The board refused the secret. Check it, and the profile's auth." : unsigned;
            case 403 -> signed ? "Check the account's rights, its secret and the profile's auth." : unsigned;
            case 404 ->
                "Check the board's URL, the vars and get. Some boards also answer so to an account without access"
                        + (signed ? "." : ", and the request had no secret.");
            default ->
                "Check get and its parameters."
                        + answer.map(page -> " The board said " + quoted(page.text()))
                                .orElse("");
        };
    }

    private Finding paging() {
        if (!(spec.paging() instanceof Paging.None)) {
            return result.hasNextPage()
                    ? Finding.ok(topic, "Its paging gave a next page to ask for.")
                    : Finding.note(
                            topic, "Its paging gave no next page. If the list is longer than this, correct paging.");
        }
        return answer.stream()
                        .flatMap(page -> page.headers().getOrDefault("link", List.of()).stream())
                        .anyMatch(link -> link.matches("(?is).*rel=\"?next.*"))
                ? Finding.problem(
                        topic, "The answer links to a next page, which would never be read. Add paging: link.")
                : Finding.note(topic, "It has no paging, so only this page is read.");
    }

    private String describe(Item item) {
        return Stream.of(
                        Map.entry("id", item.id()),
                        Map.entry("parent", item.parent()),
                        Map.entry("author", item.agent()),
                        Map.entry("created", item.created()),
                        Map.entry("status", item.status()),
                        Map.entry("title", item.title()),
                        Map.entry("text", item.text()))
                .filter(field -> !field.getValue().isEmpty())
                .map(field -> field.getKey() + " " + quoted(field.getValue()))
                .collect(Collectors.joining(", "));
    }

    private String quoted(String text) {
        return Text.quoted(redact.apply(text));
    }

    /** To each value below an object. It stops at arrays. */
    private static Stream<String> pointers(JsonNode json, String above) {
        return json.properties().stream().flatMap(field -> {
            String pointer = above + "/" + field.getKey().replace("~", "~0").replace("/", "~1");
            return field.getValue().isObject() ? pointers(field.getValue(), pointer) : Stream.of(pointer);
        });
    }
}
