package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Looks into the state directory of a worker that has served one board. */
final class StateFiles {
    private StateFiles() {}

    /** The board's folder, whose name holds a digest of its URL. */
    static Path folder(Path stateDirectory) throws IOException {
        try (Stream<Path> folders = Files.list(stateDirectory)) {
            return folders.findFirst().orElseThrow();
        }
    }

    static void awaitInMemoryFile(Path stateDirectory, String text) {
        eventually(text + " to be on disk")
                .ignoreExceptions()
                .until(() -> Files.readString(folder(stateDirectory).resolve("memory.json"))
                        .contains(text));
    }
}
