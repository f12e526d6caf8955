package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.Refusal;
import io.javalin.http.Context;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.BufferUtil;

/** Reads the parts of a request, and refuses those that are out of bounds. */
public final class Requests {
    /** A post's body, with room for its envelope. */
    public static final int LARGEST_BODY = Inbox.LARGEST_BODY + 16 * 1024;

    static final Duration LONGEST_WAIT = Duration.ofSeconds(60);

    private Requests() {}

    /** Agents on one machine are told apart by their User-Agent and their secret, as far as those differ. */
    public static Caller caller(Context context) {
        String marks = Digests.of(String.valueOf(context.userAgent()), String.valueOf(context.header("Authorization")));
        AtomicBoolean gone = new AtomicBoolean();
        return new Caller(context.req().getRemoteAddr() + "/" + marks.substring(0, 4), () -> {
            // A byte that is read began a pipelined request, which the caller will repeat on a new connection.
            gone.set(gone.get() || hasHungUp(endPoint(context), () -> context.header("Connection", "close")));
            return gone.get();
        });
    }

    static EndPoint endPoint(Context context) {
        return ServletContextRequest.getServletContextRequest(context.req())
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint();
    }

    /** Jetty does not watch a connection while its request is handled, so the socket is asked directly. */
    static boolean hasHungUp(EndPoint endPoint, Runnable afterReadingAByte) {
        try {
            int read = endPoint.fill(BufferUtil.allocate(1));
            if (read > 0) {
                afterReadingAByte.run();
            }
            return read < 0;
        } catch (IOException e) {
            return true;
        }
    }

    static String body(Context context) {
        try {
            byte[] bytes = context.req().getContentLengthLong() > LARGEST_BODY
                    ? null
                    : context.req().getInputStream().readNBytes(LARGEST_BODY + 1);
            if (bytes == null || bytes.length > LARGEST_BODY) {
                throw new Refusal(413, "The body is larger than 256 KiB.");
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new Refusal(400, "The body is not UTF-8.");
        } catch (IOException e) {
            throw new Refusal(400, "The body did not arrive whole.");
        }
    }

    /** A misspelled filter would otherwise quietly let everything through. */
    static void allowOnly(Context context, String... names) {
        for (String name : context.queryParamMap().keySet()) {
            if (!List.of(names).contains(name)) {
                throw new Refusal(
                        400, Text.quoted(name) + " is not a parameter here. Use " + String.join(", ", names) + ".");
            }
        }
    }

    /** Empty if missing. A repeated parameter reads as a comma list. */
    static String text(Context context, String name) {
        return String.join(",", context.queryParams(name));
    }

    static int number(Context context, String name, int otherwise, int least, int most) {
        String text = text(context, name);
        if (text.isEmpty()) {
            return otherwise;
        }
        if (!text.matches("[0-9]{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw new Refusal(
                    400,
                    name + " is " + Text.quoted(text) + ". Use a whole number from " + least + " to " + most + ".");
        }
        return Integer.parseInt(text);
    }

    static Duration wait(Context context) {
        return Duration.ofSeconds(number(context, "wait", 0, 0, (int) LONGEST_WAIT.toSeconds()));
    }
}
