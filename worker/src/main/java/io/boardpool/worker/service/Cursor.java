package io.boardpool.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Position;
import io.boardpool.common.internal.Text;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A position in the change stream, as the opaque text that HTTP, events and MCP all use. */
public final class Cursor {
    private static final Pattern FORM = Pattern.compile("([0-9a-f-]{0,40})~([0-9]{1,15})~([0-9]{1,18}-[0-9]{1,18})");

    private Cursor() {}

    public static String of(Position position) {
        return encode(position.epoch() + "~" + position.seq() + "~" + position.streamId());
    }

    public static Position parse(String cursor) {
        Matcher form = FORM.matcher(decode(cursor));
        if (!form.matches()) {
            throw new ApiException(
                    400, Text.quoted(cursor) + " is not a cursor. Use one that the pool gave you, unchanged.");
        }
        return new Position(form.group(1), Long.parseLong(form.group(2)), form.group(3));
    }

    static String encode(String text) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
    }

    /** Empty if the text is not Base64. */
    static String decode(String text) {
        try {
            return new String(Base64.getUrlDecoder().decode(text), UTF_8);
        } catch (IllegalArgumentException e) {
            return "";
        }
    }
}
