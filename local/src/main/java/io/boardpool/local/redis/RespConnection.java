package io.boardpool.local.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import org.apache.commons.io.IOUtils;

/**
 * One plain connection, for the few commands that start and stop a server. Lettuce does not fit: callers must notice
 * a lost connection instead of reconnecting, and the peer may be no Redis at all.
 */
final class RespConnection implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 5000;
    private static final int LONGEST_LINE = 1024;

    private final Socket socket;
    private final InputStream in;

    RespConnection(int port) throws IOException {
        socket = Loopback.connect(port);
        in = new BufferedInputStream(socket.getInputStream());
    }

    /**
     * Sends a command whose words hold no spaces. An error comes back with its leading "-", an array as its last
     * element.
     *
     * @throws ProtocolException if the peer is not a Redis
     */
    String call(String command) throws IOException {
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.getOutputStream().write((command + "\r\n").getBytes(UTF_8));
        return reply();
    }

    String setting(String name) throws IOException {
        return call("CONFIG GET " + name);
    }

    /** False while the server is still reading its data. */
    boolean isReady() throws IOException {
        return !call("PING").startsWith("-LOADING");
    }

    /** Sends nothing, so a server that is only stalled still counts as connected. */
    boolean isOpen() {
        try {
            socket.setSoTimeout(1);
            return in.read() >= 0;
        } catch (SocketTimeoutException e) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private String reply() throws IOException {
        String line = line();
        if (line.matches("\\*\\d{1,2}")) {
            String last = "";
            for (int left = Integer.parseInt(line.substring(1)); left > 0; left--) {
                last = reply();
            }
            return last;
        }
        if (line.matches("\\$\\d{1,8}")) {
            String text = new String(in.readNBytes(Integer.parseInt(line.substring(1))), UTF_8);
            line();
            return text;
        }
        if (line.startsWith("+") || line.startsWith("-")) {
            return line;
        }
        throw new ProtocolException("not a Redis reply");
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the connection was closed");
            }
            if (line.append((char) next).length() > LONGEST_LINE) {
                throw new ProtocolException("not a Redis reply");
            }
        }
        return line.toString().strip();
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(socket);
    }
}
