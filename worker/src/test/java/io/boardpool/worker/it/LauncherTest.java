package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher in a small checkout where {@code ln} fails, with scripts in place of Maven and Java. */
class LauncherTest {
    /** Prints the jar's first line. As a JVM would, it keeps the jar's path among its arguments while it runs. */
    private static final String JAVA = """
            case $1 in
              -version) echo 'openjdk version "17.0.1"' >&2; exit ;;
              --list-modules) echo jdk.compiler; exit ;;
            esac
            while [ "$1" != -jar ]; do shift; done
            while [ "$3" = stay ] && [ ! -e leave ]; do echo staying; sleep 0.1; done
            echo "ran $(head -n 1 "$2")"
            """;

    /** Makes a jar of the one source and the 22 bytes that end a zip. The file "hold" stops it halfway. */
    private static final String MAVEN = """
            echo $$ >>builds
            cat worker/src/main/source >worker/target/boardpool.jar
            echo compiling
            while [ -e hold ]; do sleep 0.1; done
            [ ! -e fail ] || exit 1
            printf 'PK\\005\\006%018d' 0 >>worker/target/boardpool.jar
            """;

    private final List<ClientProcess> started = new ArrayList<>();

    @TempDir
    Path directory;

    private Path root;
    private Path lock;

    @BeforeEach
    void makeCheckout() throws IOException {
        root = Files.createDirectory(directory.resolve("a checkout"));
        lock = root.resolve("worker/target/launch/build-lock");
        Files.copy(Path.of("../boardpool"), root.resolve("boardpool"));
        write("pom.xml", "");
        write("worker/pom.xml", "");
        write("worker/src/main/source", "first\n");
        write("mvnw", MAVEN);
        program("java", JAVA);
        program("ln", "echo 'ln: Operation not permitted' >&2; exit 1");
    }

    @AfterEach
    void endProcesses() {
        started.forEach(ClientProcess::close);
    }

    @Test
    void itBuildsOnceAndAgainAfterAChange() throws IOException {
        assertRan(launch(), "first");
        assertRan(launch(), "first");
        assertThat(builds()).hasSize(1);

        changeSource("second");

        assertRan(launch(), "second");
        assertThat(builds()).hasSize(2);
        assertThat(lock).doesNotExist();
    }

    @Test
    void launchersThatStartTogetherShareOneBuildAndSayThatTheyWait() throws IOException {
        write("hold", "");
        List<ClientProcess> all = List.of(launch(), launch(), launch(), launch());
        eventually("one to build and the others to wait")
                .until(() -> count(all, "compiling") == 1 && count(all, "Waiting for the build") == 3);

        Files.delete(root.resolve("hold"));

        all.forEach(launcher -> assertRan(launcher, "first"));
        assertThat(builds()).hasSize(1);
    }

    @Test
    void theLockOfAKilledBuildGoesToOneOfThoseThatWait() throws IOException {
        write("hold", "");
        ClientProcess killed = launch();
        killed.awaitLine("compiling");
        List<ClientProcess> all = List.of(launch(), launch(), launch());
        all.forEach(launcher -> launcher.awaitLine("Waiting for the build"));

        killed.kill();
        eventually("the others to wait for the new owner")
                .until(() -> count(all, "compiling") == 1 && count(all, "Waiting for the build") == 5);
        Files.delete(root.resolve("hold"));

        all.forEach(launcher -> assertRan(launcher, "first"));
        assertThat(builds()).hasSize(2);
    }

    @Test
    void sigtermEndsTheBuildAndReleasesTheLock() throws IOException {
        write("hold", "");
        ClientProcess launcher = launch();
        launcher.awaitLine("compiling");
        ProcessHandle maven = ProcessHandle.of(Long.parseLong(builds().get(0))).orElseThrow();

        maven.parent().orElseThrow().destroy();

        assertThat(launcher.awaitExit()).isEqualTo(143);
        assertThat(maven.isAlive()).isFalse();
        assertThat(lock).doesNotExist();
    }

    @Test
    void theJarOfAFailedBuildIsNeverRun() throws IOException {
        write("fail", "");
        assertFailed(launch(), "The build failed");
        assertThat(lock).doesNotExist();

        Files.delete(root.resolve("fail"));

        assertRan(launch(), "first");
        assertThat(builds()).hasSize(2);
    }

    @Test
    void aRunningProgramKeepsItsJarAndOtherOldCopiesGo() throws IOException {
        ClientProcess running = launch("stay");
        running.awaitLine("staying");

        for (String text : List.of("second", "third", "fourth")) {
            changeSource(text);
            assertRan(launch(), text);
        }
        write("leave", "");

        assertRan(running, "first");
        try (Stream<Path> files = Files.walk(root.resolve("worker/target/launch"))) {
            assertThat(files.filter(file -> file.endsWith("boardpool.jar"))).hasSize(3);
        }
    }

    @Test
    void aLockThatCannotBeTakenEndsItWithTheReason() throws IOException {
        program("mv", "echo 'mv: Operation not supported' >&2; exit 1");

        assertFailed(launch(), "Cannot take the lock", "Operation not supported");
        assertThat(root.resolve("builds")).doesNotExist();
    }

    @Test
    void aJavaThatIsTooOldGetsAdvice() throws IOException {
        program("java", "echo 'java version \"1.8.0_402\"' >&2");

        assertFailed(launch(), "is Java 8", "Install a JDK");
    }

    private ClientProcess launch() throws IOException {
        return launch("run");
    }

    private ClientProcess launch(String command) throws IOException {
        Map<String, String> environment = Map.of("PATH", root.resolve("bin") + ":" + System.getenv("PATH"));
        ClientProcess launcher = new ClientProcess(root, environment, List.of("sh", "boardpool", command));
        started.add(launcher);
        return launcher;
    }

    private static int count(List<ClientProcess> all, String text) {
        return all.stream().mapToInt(each -> each.linesWith(text).size()).sum();
    }

    private static void assertRan(ClientProcess launcher, String source) {
        assertThat(launcher.awaitExit()).as(launcher::printed).isZero();
        assertThat(launcher.printed()).endsWith("ran " + source + "\n");
    }

    private static void assertFailed(ClientProcess launcher, String... texts) {
        assertThat(launcher.awaitExit()).as(launcher::printed).isOne();
        assertThat(launcher.printed()).contains(texts).doesNotContain("ran ");
    }

    /** The pid of each run of Maven. */
    private List<String> builds() throws IOException {
        return Files.readAllLines(root.resolve("builds"));
    }

    /** Dates the jar back, since the file system's clock may not have moved since the build. */
    private void changeSource(String text) throws IOException {
        write("worker/src/main/source", text + "\n");
        Files.setLastModifiedTime(root.resolve("worker/target/boardpool.jar"), FileTime.from(Instant.EPOCH));
    }

    private void program(String name, String body) throws IOException {
        Files.setPosixFilePermissions(
                write("bin/" + name, "#!/bin/sh\n" + body), PosixFilePermissions.fromString("rwx------"));
    }

    private Path write(String name, String text) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }
}
