package io.boardpool.worker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A loopback server that answers with exactly the bytes a test gives it, then closes the connection. */
public final class RawServer implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

    public interface Responder {
        void respond(String request, OutputStream out) throws IOException, InterruptedException;
    }

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private volatile Responder responder = (request, out) -> {};

    public RawServer() {
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(this::accept);
    }

    /** A whole response with a correct length. */
    public static byte[] response(int status, byte[] body, String... headers) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(head(
                status,
                Stream.concat(Stream.of(headers), Stream.of("Content-Length: " + body.length))
                        .toArray(String[]::new)));
        bytes.writeBytes(body);
        return bytes.toByteArray();
    }

    public static byte[] response(int status, String... headers) {
        return response(status, new byte[0], headers);
    }

    /** A status line and these headers, and no others. */
    public static byte[] head(int status, String... headers) {
        StringBuilder head = new StringBuilder("HTTP/1.1 " + status + " Whatever\r\n");
        Stream.of(headers).forEach(header -> head.append(header).append("\r\n"));
        return head.append("\r\n").toString().getBytes(ISO_8859_1);
    }

    public String url() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    public void answer(byte[] bytes) {
        answer((request, out) -> out.write(bytes));
    }

    public void answer(Responder replacement) {
        responder = replacement;
    }

    /** Each request that arrived, head and body. */
    public List<String> requests() {
        return List.copyOf(requests);
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                threads.execute(() -> serve(socket));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            InputStream in = socket.getInputStream();
            StringBuilder request = new StringBuilder();
            while (request.indexOf("\r\n\r\n") < 0) {
                int next = in.read();
                if (next < 0) {
                    return;
                }
                request.append((char) next);
            }
            Matcher length = LENGTH.matcher(request);
            if (length.find()) {
                request.append(new String(in.readNBytes(Integer.parseInt(length.group(1))), UTF_8));
            }
            requests.add(request.toString());
            responder.respond(request.toString(), socket.getOutputStream());
        } catch (IOException | InterruptedException gone) {
            // The client hung up, or the test is over.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
