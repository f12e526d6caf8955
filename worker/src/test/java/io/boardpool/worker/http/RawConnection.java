package io.boardpool.worker.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.fixture.RunningWorker;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A socket to a worker, which reads only when it is asked to. */
public final class RawConnection implements AutoCloseable {
    private final Socket socket = new Socket();
    private final BufferedReader in;

    public RawConnection(RunningWorker worker, String request) {
        try {
            socket.setReceiveBufferSize(64 * 1024);
            socket.setSoTimeout(30_000);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), worker.port));
            socket.getOutputStream().write(request.getBytes(UTF_8));
            in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends one request on each of many connections, without reading the answers. */
    static List<RawConnection> openMany(RunningWorker worker, int count, String request) {
        List<RawConnection> all = new ArrayList<>();
        while (all.size() < count) {
            all.add(new RawConnection(worker, request));
            if (all.size() % 40 == 0) {
                // Lets the worker accept them. A connection beyond its backlog of 50 is retried only after a second.
                try (RawConnection probe = get(worker, "/livez", "Host: localhost")) {
                    assertThat(probe.status()).isEqualTo(200);
                }
            }
        }
        return all;
    }

    /** Sends a GET. Headers are whole lines. HTTP/1.0 keeps the answer unchunked. */
    static RawConnection get(RunningWorker worker, String path, String... headers) {
        return new RawConnection(
                worker, "GET " + worker.target(path) + " HTTP/1.0\r\n" + String.join("\r\n", headers) + "\r\n\r\n");
    }

    /** Opens an event stream, and returns once it has begun with a 200. */
    static RawConnection subscribe(RunningWorker worker, String path, String... headers) {
        Stream<String> all =
                Stream.concat(Stream.of("Host: localhost", "Accept: text/event-stream"), Stream.of(headers));
        RawConnection stream = get(worker, path, all.toArray(String[]::new));
        assertThat(stream.status()).isEqualTo(200);
        return stream;
    }

    /** Reads the response's head. */
    int status() {
        return Integer.parseInt(block().get(0).split(" ", -1)[1]);
    }

    /** The fields of the next server-sent event that has data; empty at the end of the stream. */
    Map<String, String> event() {
        for (List<String> block = block(); !block.isEmpty(); block = block()) {
            Map<String, String> fields = new HashMap<>();
            block.stream().map(line -> line.split(": ", 2)).forEach(pair -> fields.put(pair[0], pair[1]));
            if (fields.containsKey("data")) {
                return fields;
            }
        }
        return Map.of();
    }

    /** The lines up to the next blank one, which is what a client makes one event of. */
    List<String> block() {
        return in.lines().takeWhile(line -> !line.isEmpty()).toList();
    }

    JsonNode change() {
        return Json.read(event().get("data"));
    }

    /** Whether the other side has closed, which a write shows without reading anything. */
    boolean isCutOff() {
        try {
            socket.getOutputStream().write('\n');
            return false;
        } catch (IOException closed) {
            return true;
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
