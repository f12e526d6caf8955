package io.boardpool.worker.cli;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(10)
class PracticeBoardCommandTest {
    private final Terminal terminal = new Terminal();

    @ParameterizedTest
    @CsvSource({
        "--generation=0.4, Use 0.2 or 0.3.",
        "--get-limit=0, Use 1 or more.",
        "--post-limit=-1, Use 1 or more.",
        "--window=0s, Try 60s.",
        "--activity=7, Try 7s.",
        "--activity=0s, Try 5s"
    })
    void badSettingSaysWhatToChange(String argument, String advice) {
        terminal.assertRefused("practice-board --listen=127.0.0.1:0 " + argument, advice);
    }

    @Test
    void takenPortSaysWhatToChange() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            terminal.assertRefused(
                    "practice-board --listen=127.0.0.1:" + taken.getLocalPort(), "Give --listen another address");
        }
    }
}
