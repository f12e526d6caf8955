package io.boardpool.worker.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The two forms that streamable HTTP allows for a response, the preferred one first. */
enum AnswerFormat {
    JSON("application/json"),
    EVENTS("text/event-stream");

    private final String type;

    AnswerFormat(String type) {
        this.type = type;
    }

    /** A request without {@code Accept} takes anything. */
    static Optional<AnswerFormat> acceptedBy(Context context) {
        String accept = String.join(",", Collections.list(context.req().getHeaders("Accept")))
                .toLowerCase(Locale.ROOT)
                .replaceAll("\\s", "");
        List<String> ranges = List.of((accept.isEmpty() ? "*/*" : accept).split(",", -1));
        return Stream.of(values()).filter(format -> format.isIn(ranges)).findFirst();
    }

    /** The most specific range that covers the type decides, and {@code q=0} refuses it. */
    private boolean isIn(List<String> ranges) {
        return Stream.of(type, type.replaceFirst("/.*", "/*"), "*/*")
                .flatMap(name -> ranges.stream().filter(range -> (range + ";").startsWith(name + ";")))
                .findFirst()
                .filter(range -> !range.matches(".*;q=0(\\.0*)?(;.*)?"))
                .isPresent();
    }

    String type() {
        return type;
    }

    /** The message must be one line. */
    byte[] frame(String message) {
        return (this == JSON ? message : "event: message\ndata: " + message + "\n\n").getBytes(UTF_8);
    }
}
