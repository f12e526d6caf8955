package io.boardpool.worker.poll;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/**
 * The position of one JSON value in a body. A parser gives up on the whole body at the first value that it cannot take,
 * and needs memory for each level of nesting. This finds the ends of values by quotes and brackets alone, so that each
 * can be parsed, or left out, by itself.
 */
public final class JsonSpan {
    private static final int MOST_MEMBERS = 10_000;
    private static final int LONGEST_NAME = 10_000;
    private static final int LARGEST_VALUE = 1 << 20;

    /** Shorter values are not remembered, so that a list of them takes no more memory than its text. */
    private static final int SHORTEST_REMEMBERED = 64;

    private final byte[] body;
    private final int from;
    private final int to;

    /** Of an array, the longer objects and arrays in it, if the search for its own end has passed them. */
    private final List<JsonSpan> inner;

    /** 0 until it is first asked for. */
    private long fingerprint;

    private JsonSpan(byte[] body, int from, int to) {
        this(body, from, to, List.of());
    }

    private JsonSpan(byte[] body, int from, int to, List<JsonSpan> inner) {
        this.inner = inner;
        this.body = body;
        this.from = from;
        this.to = to;
    }

    /** A whole body, without its byte order mark and the white space around it. */
    public static JsonSpan of(byte[] body) {
        boolean marked = body.length >= 3 && body[0] == (byte) 0xEF && body[1] == (byte) 0xBB && body[2] == (byte) 0xBF;
        int from = new JsonSpan(body, 0, body.length).skipSpace(marked ? 3 : 0);
        int to = body.length;
        while (to > from && isSpace(body[to - 1])) {
            to--;
        }
        return new JsonSpan(body, from, to);
    }

    public int size() {
        return to - from;
    }

    public long fingerprint() {
        if (fingerprint == 0) {
            fingerprint = Fingerprint.bytes(body, from, to);
        }
        return fingerprint;
    }

    /** Empty unless this is one whole object. */
    public Optional<Map<String, JsonSpan>> members() {
        if (!isEnclosedBy('{', '}')) {
            return Optional.empty();
        }
        Map<String, JsonSpan> members = new LinkedHashMap<>();
        int at = skipSpace(from + 1);
        while (at < to - 1) {
            int nameEnd = body[at] == '"' ? endOfString(at) : -1;
            int colon = nameEnd < 0 ? to : skipSpace(nameEnd);
            if (colon >= to || body[colon] != ':' || members.size() == MOST_MEMBERS) {
                return Optional.empty();
            }
            int start = skipSpace(colon + 1);
            JsonSpan value = valueAt(start);
            if (value == null) {
                return Optional.empty();
            }
            name(at, nameEnd).ifPresent(name -> members.put(name, value));
            at = nextEntry(value.to);
        }
        return at == to - 1 ? Optional.of(members) : Optional.empty();
    }

    /** A member of an object as {@link #scalar()} gives it; empty if there is none. */
    public static String scalar(Map<String, JsonSpan> object, String name) {
        JsonSpan value = object.get(name);
        return value == null ? "" : value.scalar();
    }

    /** Returns false unless this is one whole array. Some elements may have been handed over by then. */
    public boolean forEachElement(Consumer<JsonSpan> each) {
        if (!isEnclosedBy('[', ']')) {
            return false;
        }
        int at = skipSpace(from + 1);
        for (int known = 0; at < to - 1; ) {
            boolean isKnown = known < inner.size() && inner.get(known).from == at;
            JsonSpan element = isKnown ? inner.get(known++) : valueAt(at);
            if (element == null) {
                return false;
            }
            each.accept(element);
            at = nextEntry(element.to);
        }
        return at == to - 1;
    }

    /** Empty unless this is one whole array. */
    public Optional<List<JsonSpan>> elements() {
        List<JsonSpan> elements = new ArrayList<>();
        return forEachElement(elements::add) ? Optional.of(elements) : Optional.empty();
    }

    public Optional<JsonSpan> at(JsonPointer pointer) {
        if (pointer.matches()) {
            return Optional.of(this);
        }
        int position = pointer.getMatchingIndex();
        return members()
                .map(members -> members.get(pointer.getMatchingProperty()))
                .or(() -> elements()
                        .filter(all -> position >= 0 && position < all.size())
                        .map(all -> all.get(position)))
                .flatMap(inner -> inner.at(pointer.tail()));
    }

    /** A copy with an empty array in place of a value that lies inside this one. */
    public JsonSpan emptying(JsonSpan inner) {
        return of(ByteBuffer.allocate(size() - inner.size() + 2)
                .put(body, from, inner.from - from)
                .put("[]".getBytes(UTF_8))
                .put(body, inner.to, to - inner.to)
                .array());
    }

    /** A copy of this object without one of its members. Empty if that is the first, or has white space before its value. */
    public Optional<JsonSpan> without(String name, JsonSpan value) {
        byte[] before = (",\"" + name + "\":").getBytes(UTF_8);
        int cut = value.from - before.length;
        if (cut <= from || !Arrays.equals(before, 0, before.length, body, cut, value.from)) {
            return Optional.empty();
        }
        byte[] rest = Arrays.copyOfRange(body, from, cut + to - value.to);
        System.arraycopy(body, value.to, rest, cut - from, to - value.to);
        return Optional.of(new JsonSpan(rest, 0, rest.length));
    }

    public boolean isNull() {
        return size() == 4 && excerpt().equals("null");
    }

    /** Empty if the value is too large, or not {@linkplain Json#readPortable portable}. Bad UTF-8 becomes U+FFFD. */
    public Optional<JsonNode> parse() {
        return size() > LARGEST_VALUE ? Optional.empty() : Json.readPortable(text(from, to));
    }

    /** As {@link #parse}, but empty for bad UTF-8 too. */
    public Optional<JsonNode> parseExactly() {
        if (size() > LARGEST_VALUE) {
            return Optional.empty();
        }
        String text = text(from, to);
        return text.indexOf('\uFFFD') < 0 || isEncodingOf(text) ? Json.readPortable(text) : Optional.empty();
    }

    /** The value if it is a string or a number, and otherwise the empty string. */
    public String scalar() {
        if (isPlainString()) {
            return text(from + 1, to - 1);
        }
        return parse().filter(value -> value.isString() || value.isNumber())
                .map(JsonNode::asString)
                .orElse("");
    }

    /** The first characters as they came, to tell one unusable value from another. */
    public String excerpt() {
        return text(from, Math.min(to, from + 200));
    }

    /** A string without escapes needs no parser. */
    private boolean isPlainString() {
        return size() <= LARGEST_VALUE && isEnclosedBy('"', '"') && nextQuoteOrEscape(from + 1) == to - 1;
    }

    private boolean isEncodingOf(String text) {
        byte[] encoded = text.getBytes(UTF_8);
        return Arrays.equals(encoded, 0, encoded.length, body, from, to);
    }

    private Optional<String> name(int start, int end) {
        if (end - start > LONGEST_NAME) {
            return Optional.empty();
        }
        String name = text(start + 1, end - 1);
        return name.indexOf('\\') < 0
                ? Optional.of(name)
                : Json.readPortable(text(start, end)).map(JsonNode::asString);
    }

    private String text(int start, int end) {
        return new String(body, start, end - start, UTF_8);
    }

    private boolean isEnclosedBy(char open, char close) {
        return size() >= 2 && body[from] == open && body[to - 1] == close;
    }

    /** Where the next entry or the closing bracket is; {@code to} if something else follows. */
    private int nextEntry(int end) {
        int at = skipSpace(end);
        if (at < to - 1) {
            return body[at] == ',' ? skipSpace(at + 1) : to;
        }
        return at;
    }

    /** Null if the value does not end. */
    private @Nullable JsonSpan valueAt(int start) {
        if (start < to && (body[start] == '{' || body[start] == '[')) {
            return containerAt(start);
        }
        int end = start < to && body[start] == '"' ? endOfString(start) : endOfWord(start);
        return end > start ? new JsonSpan(body, start, end) : null;
    }

    private int endOfWord(int start) {
        int at = start;
        while (at < to && !isSpace(body[at]) && !endsValue(body[at]) && body[at] != '"') {
            at++;
        }
        return at;
    }

    /** Notes the containers directly inside an array on the way, which spares its elements a second search. */
    private @Nullable JsonSpan containerAt(int start) {
        List<JsonSpan> elements = new ArrayList<>();
        int depth = 0;
        int opened = start;
        for (int at = start; at >= 0 && at < to; ) {
            byte next = body[at];
            if (next == '"') {
                at = endOfString(at);
                continue;
            }
            at++;
            if (next == '{' || next == '[') {
                opened = ++depth == 2 ? at - 1 : opened;
            } else if (next == '}' || next == ']') {
                if (--depth == 0) {
                    return new JsonSpan(body, start, at, elements);
                }
                if (depth == 1 && body[start] == '[' && at - opened >= SHORTEST_REMEMBERED) {
                    elements.add(new JsonSpan(body, opened, at));
                }
            }
        }
        return null;
    }

    /** After a stray quote, text and structure would change places, so a string must end where JSON lets it. */
    private int endOfString(int start) {
        int at = nextQuoteOrEscape(start + 1);
        while (at < to && body[at] != '"') {
            at = nextQuoteOrEscape(at + 2);
        }
        int next = skipSpace(at + 1);
        return next < to && (endsValue(body[next]) || body[next] == ':') ? at + 1 : -1;
    }

    /** {@code to} if there is none. Most of a board is text, so this loop is kept free of fields and calls. */
    private int nextQuoteOrEscape(int start) {
        byte[] bytes = body;
        int end = to;
        for (int at = start; at < end; at++) {
            byte next = bytes[at];
            if (next == '"' || next == '\\') {
                return at;
            }
        }
        return end;
    }

    private int skipSpace(int start) {
        int at = start;
        while (at < to && isSpace(body[at])) {
            at++;
        }
        return at;
    }

    private static boolean endsValue(byte next) {
        return next == ',' || next == '}' || next == ']';
    }

    private static boolean isSpace(byte next) {
        return next == ' ' || next == '\n' || next == '\r' || next == '\t';
    }
}
