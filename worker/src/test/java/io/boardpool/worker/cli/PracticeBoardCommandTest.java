package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.internal.Durations;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

@Timeout(10)
class PracticeBoardCommandTest {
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
        assertThatThrownBy(command(0, argument)::call)
                .isInstanceOf(ParameterException.class)
                .hasMessageContaining(advice);
    }

    @Test
    void takenPortSaysWhatToChange() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(command(taken.getLocalPort())::call)
                    .isInstanceOf(ParameterException.class)
                    .hasMessageContaining("Give --listen another address");
        }
    }

    private static PracticeBoardCommand command(int port, String... arguments) {
        PracticeBoardCommand command = new PracticeBoardCommand();
        new CommandLine(command)
                .registerConverter(Duration.class, Durations::parse)
                .registerConverter(
                        InetSocketAddress.class,
                        ignored -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .parseArgs(arguments);
        return command;
    }
}
