package io.boardpool.common.internal;

import java.util.OptionalLong;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * An item's text is also in its JSON, and most of a board is text. So a long text is held as its place in the JSON,
 * which halves the memory that a copy of the board takes.
 */
public final class TextInData {
    private static final int SHORTEST = 200;

    /** Starts a held value that is not the text itself: either an offset follows, or a dash and the text. */
    private static final String MARK = "\0";

    private TextInData() {}

    /** What to hold in place of the text. It is equal for equal arguments. */
    public static String hold(String text, String data) {
        OptionalLong offset = text.length() < SHORTEST ? OptionalLong.empty() : find(text, data);
        if (offset.isPresent()) {
            return MARK + offset.getAsLong();
        }
        return text.startsWith(MARK) ? MARK + "-" + text : text;
    }

    public static String text(String held, String data) {
        if (!held.startsWith(MARK) || held.startsWith(MARK + "-")) {
            return held.startsWith(MARK) ? held.substring(2) : held;
        }
        try (JsonParser json = Json.MAPPER.createParser(data.substring(Integer.parseInt(held.substring(1))))) {
            return json.nextStringValue();
        }
    }

    private static OptionalLong find(String text, String data) {
        try (JsonParser json = Json.MAPPER.createParser(data)) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token == JsonToken.VALUE_STRING
                        && json.getStringLength() == text.length()
                        && json.getString().equals(text)) {
                    return OptionalLong.of(json.currentTokenLocation().getCharOffset());
                }
            }
            return OptionalLong.empty();
        } catch (JacksonException notJson) {
            return OptionalLong.empty();
        }
    }
}
