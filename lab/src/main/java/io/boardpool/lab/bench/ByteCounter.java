package io.boardpool.lab.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** A loopback relay to the board that counts the bytes both ways, headers included. */
final class ByteCounter implements AutoCloseable {
    final AtomicLong bytes = new AtomicLong();
    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    ByteCounter(int boardPort) throws IOException {
        threads.execute(() -> {
            try {
                while (!server.isClosed()) {
                    Socket caller = server.accept();
                    Socket board = new Socket(InetAddress.getLoopbackAddress(), boardPort);
                    threads.execute(() -> copy(caller, board));
                    threads.execute(() -> copy(board, caller));
                }
            } catch (IOException closed) {
                threads.shutdown();
            }
        });
    }

    String url() {
        return "http://127.0.0.1:" + server.getLocalPort();
    }

    private void copy(Socket from, Socket to) {
        byte[] buffer = new byte[65536];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            int read;
            while ((read = from.getInputStream().read(buffer)) > 0) {
                bytes.addAndGet(read);
                to.getOutputStream().write(buffer, 0, read);
            }
        } catch (IOException ended) {
            // The other direction closed both sockets.
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
