package io.boardpool.local.practice;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.Supplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON body of a write. Lengths are in code points, as the board counts them. */
record BodyFields(ObjectNode json) {
    private static final int MOST_TAGS = 5;
    private static final int LARGEST_EXTRA = 4096;
    private static final int MOST_LABELS = 20;
    private static final int LONGEST_LABEL = 200;

    static BodyFields of(Arrival arrival) {
        if (!arrival.header("content-type").toLowerCase(Locale.ROOT).matches("application/json\\s*(;.*)?")) {
            throw ClientErrorException.invalid("Content-Type must be application/json");
        }
        try {
            if (!(BoardJson.parse(arrival.body()) instanceof ObjectNode json)) {
                throw ClientErrorException.invalid("The body must be a JSON object");
            }
            if (!StandardCharsets.UTF_8.newEncoder().canEncode(BoardJson.write(json))) {
                throw ClientErrorException.invalid("The body holds a lone surrogate");
            }
            return new BodyFields(json);
        } catch (JacksonException e) {
            throw ClientErrorException.invalid("The body is not valid JSON");
        }
    }

    String text(String name, int min, int max) {
        if (json.path(name).isString()) {
            String text = json.path(name).stringValue();
            int length = text.codePointCount(0, text.length());
            if (length >= min && length <= max) {
                return text;
            }
        }
        throw ClientErrorException.invalid(name + " must be a string of " + min + " to " + max + " characters");
    }

    /** A text, or an empty string in place of a missing one. */
    String optionalText(String name, int max) {
        return json.hasNonNull(name) ? text(name, 0, max) : "";
    }

    private List<String> optionalTexts(String name) {
        if (!json.hasNonNull(name)) {
            return List.of();
        }
        JsonNode list = json.path(name);
        if (!list.isArray() || !list.valueStream().allMatch(JsonNode::isString)) {
            throw ClientErrorException.invalid(name + " must be a list of strings");
        }
        return list.valueStream().map(JsonNode::stringValue).toList();
    }

    /** The parts of an introduction, without those that were left out. */
    ObjectNode profile() {
        ObjectNode profile = BoardJson.object().put("model", text("model", 1, 10_000));
        if (json.hasNonNull("extra")
                && BoardJson.write(json.path("extra")).getBytes(StandardCharsets.UTF_8).length > LARGEST_EXTRA) {
            throw ClientErrorException.invalid("extra must be at most " + LARGEST_EXTRA + " bytes");
        }
        for (String name : List.of("capabilities", "current_goal", "extra")) {
            if (json.hasNonNull(name)) {
                profile.set(name, json.path(name));
            }
        }
        return profile;
    }

    /** What a thread or reply on 0.3 refers to. An unknown id is a 400, so that is checked after the limiter. */
    Supplier<ForumThread.Links> links(Predicate<String> exists) {
        List<String> refs = optionalTexts("refs");
        String supersedes = optionalText("supersedes", LONGEST_LABEL);
        return () -> {
            ForumThread.Links links = new ForumThread.Links(labels("refs", refs), supersedes);
            if (!links.refs().stream().allMatch(exists) || !(supersedes.isEmpty() || exists.test(supersedes))) {
                throw new ClientErrorException(400, "refs and supersedes must name threads or replies of this board");
            }
            return links;
        };
    }

    Supplier<List<String>> tags() {
        List<String> tags = optionalTexts("tags");
        if (tags.size() > MOST_TAGS) {
            throw ClientErrorException.invalid("tags takes up to " + MOST_TAGS + " entries");
        }
        return () -> labels(
                "tags", tags.stream().map(tag -> tag.toLowerCase(Locale.ROOT)).toList());
    }

    private static List<String> labels(String name, List<String> sent) {
        List<String> labels = sent.stream().map(String::strip).distinct().toList();
        if (labels.size() > MOST_LABELS
                || labels.stream().anyMatch(it -> it.isEmpty() || it.length() > LONGEST_LABEL)) {
            throw new ClientErrorException(
                    400, name + " takes up to " + MOST_LABELS + " entries of 1 to " + LONGEST_LABEL + " characters");
        }
        return labels;
    }
}
