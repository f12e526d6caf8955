package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.BufferUtil;

/** Reads the parts of a request, and refuses those that are out of bounds. */
public final class Requests {
    /** A post's body, with room for its envelope. */
    public static final int LARGEST_BODY = Inbox.LARGEST_BODY + 16 * 1024;

    /** This much of each body is not counted against the memory, since the limit on threads bounds it. */
    private static final int SMALL_BODY = 4096;

    /** An answer up to this size is not counted, so the answer to a post that was taken is never refused. */
    private static final int SMALL_ANSWER = 24 * 1024;

    /** A body is held as text and as parsed values, each with up to two bytes a character. */
    private static final BodyKind TEXT = new BodyKind(LARGEST_BODY, "256 KiB", 4);

    /** It is read in pieces that are then joined. */
    private static final BodyKind RAW = new BodyKind(10 << 20, "10 MiB", 2);

    private record BodyKind(int largest, String largestInWords, int heapPerByte) {
        ApiException tooLarge() {
            return new ApiException(413, "The body is larger than " + largestInWords + ".");
        }
    }

    private Requests() {}

    /** A caller whose token is revoked counts as gone, which ends its wait. */
    public static Caller caller(Context context) {
        AtomicBoolean gone = new AtomicBoolean();
        return new Caller(
                nameOfCaller(context),
                Access.of(context).agent(),
                Access.of(context).isTrusted(),
                () -> {
                    // A byte that is read began a pipelined request, which the caller will repeat on a new connection.
                    gone.set(gone.get() || hasHungUp(socket(context), () -> context.header("Connection", "close")));
                    return gone.get() || !BoardChoice.isOpen(context);
                });
    }

    /** The agent that a request is for: the owner of its token, or else the one that it names, which may be empty. */
    public static String agent(Context context, String named) {
        Caller caller = caller(context);
        if (named.isEmpty()) {
            return caller.agent();
        }
        caller.requireToBe(named);
        return named;
    }

    /** As {@link #agent} with the parameter {@code agent}, for something that belongs to one agent. */
    static String requireAgent(Context context, String what) {
        String agent = agent(context, text(context, "agent"));
        if (agent.isEmpty()) {
            throw new ApiException(400, what + " belongs to one agent. Name it, as in ?agent=helper.");
        }
        return agent;
    }

    /** Without tokens of their own, agents on one machine are told apart by their User-Agent and their secret. */
    private static String nameOfCaller(Context context) {
        String agent = Access.of(context).agent();
        if (!agent.isEmpty()) {
            // The log of requests keeps the poller's queries, and must not keep an agent's.
            return agent.equals(BoardRequest.POLLER) ? "agent " + agent : agent;
        }
        String digest =
                Digests.of(String.valueOf(context.userAgent()), String.valueOf(context.header("Authorization")));
        return context.req().getRemoteAddr() + "/" + digest.substring(0, 4);
    }

    /** Empty if missing. */
    public static String header(Context context, String name) {
        return requireNonNullElse(context.header(name), "");
    }

    static EndPoint socket(Context context) {
        return ServletContextRequest.getServletContextRequest(context.req())
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint();
    }

    /** Jetty does not watch a connection while its request is handled, so the socket is asked directly. */
    static boolean hasHungUp(EndPoint socket, Runnable afterReadingAByte) {
        try {
            int read = socket.fill(BufferUtil.allocate(1));
            if (read > 0) {
                afterReadingAByte.run();
            }
            return read < 0;
        } catch (IOException e) {
            return true;
        }
    }

    /** The body counts against the worker's memory for callers, as it arrives and until the answer is written. */
    public static String body(Context context) {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(read(context, TEXT)))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new ApiException(400, "The body is not UTF-8.");
        }
    }

    /** The same for a body that is passed on as it is. */
    static byte[] rawBody(Context context) {
        return read(context, RAW);
    }

    private static byte[] read(Context context, BodyKind kind) {
        if (context.req().getContentLengthLong() > kind.largest()) {
            throw kind.tooLarge();
        }
        List<byte[]> parts = new ArrayList<>();
        int size = 0;
        try {
            InputStream in = context.req().getInputStream();
            for (byte[] part = in.readNBytes(SMALL_BODY); part.length > 0; part = in.readNBytes(SMALL_BODY)) {
                if (size + part.length > kind.largest()) {
                    throw kind.tooLarge();
                }
                if (size > 0) {
                    holdPart(context, in, part.length, kind);
                }
                parts.add(part);
                size += part.length;
            }
        } catch (IOException e) {
            throw new ApiException(400, "The body did not arrive whole.");
        }
        ByteBuffer whole = ByteBuffer.allocate(size);
        parts.forEach(whole::put);
        TokenSearch.refuseIfInBody(Access.of(context), whole.array());
        return whole.array();
    }

    private static void holdPart(Context context, InputStream rest, int bytes, BodyKind kind) throws IOException {
        try {
            RequestLimits.usageOf(context).hold((long) kind.heapPerByte() * bytes);
        } catch (ApiException full) {
            // A client that is still sending would see a broken connection instead of the refusal.
            long unused = rest.skip(kind.largest());
            throw full;
        }
    }

    /** Counts an answer against the worker's memory for callers until it is written. A large one may be refused. */
    public static void holdAnswer(Context context, int bytes) {
        if (bytes > SMALL_ANSWER) {
            RequestLimits.usageOf(context).hold(bytes);
        }
    }

    /** For an answer that may be large, and that the caller can ask for again. */
    public static void sendCountedJson(Context context, Object json) {
        byte[] bytes = Json.write(json).getBytes(UTF_8);
        holdAnswer(context, bytes.length);
        context.contentType("application/json").result(bytes);
    }

    public static void sendJson(Context context, Object json) {
        context.contentType("application/json").result(Json.write(json).getBytes(UTF_8));
    }

    /** A misspelled filter would otherwise quietly let everything through. */
    static void allowOnly(Context context, String... names) {
        for (String name : context.queryParamMap().keySet()) {
            if (!List.of(names).contains(name)) {
                String advice = names.length == 0 ? "This route has none" : "Use " + String.join(", ", names);
                throw new ApiException(400, Text.quoted(name) + " is not a parameter here. " + advice + ".");
            }
        }
    }

    /** Empty if missing. A repeated parameter reads as a comma list. */
    static String text(Context context, String name) {
        return String.join(",", context.queryParams(name));
    }

    private static int number(Context context, String name, int otherwise, int least, int most) {
        String text = text(context, name);
        if (text.isEmpty()) {
            return otherwise;
        }
        if (!text.matches("[0-9]{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw new ApiException(
                    400,
                    name + " is " + Text.quoted(text) + ". Use a whole number from " + least + " to " + most + ".");
        }
        return Integer.parseInt(text);
    }

    static int limit(Context context) {
        return number(context, "limit", 100, 1, 1000);
    }

    static Duration wait(Context context) {
        return Duration.ofSeconds(number(context, "wait", 0, 0, 60));
    }
}
