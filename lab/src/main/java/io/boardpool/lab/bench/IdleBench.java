package io.boardpool.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A leader with the default settings on a quiet 0.3 board, for 20 minutes. It reads /proc, so it needs Linux. */
final class IdleBench {
    private static final int MINUTES = 20;

    /** The bare JVM. */
    public static final class Sleeper {
        private Sleeper() {}

        public static void main(String[] args) throws InterruptedException {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    private IdleBench() {}

    static void run() throws Exception {
        try (Rig rig = new Rig(new Rules(Generation.V0_3, 40, 8, Duration.ofSeconds(60)))) {
            Rig.fill(rig.board.forum(), 1400, 80, new Random(1));
            Process bare = rig.launch(sleeperJar(rig.directory), "", List.of());
            Process worker = rig.start("idle", "").process();
            Rig.until(worker, () -> rig.changes() == 1);
            Bench.row("Minute", "Worker, MiB", "Bare JVM, MiB", "Redis, KiB", "Round trips a second");
            for (int minute = 1; minute <= MINUTES; minute++) {
                long before = Rig.info(rig.redis, "total_reads_processed");
                Thread.sleep(60_000);
                double trips = (Rig.info(rig.redis, "total_reads_processed") - before - 1) / 60.0;
                Bench.row(
                        minute,
                        residentMib(worker),
                        residentMib(bare),
                        Rig.info(rig.redis, "used_memory") / 1024,
                        Samples.number(trips, 1));
            }
        }
    }

    private static String residentMib(Process process) throws IOException {
        Matcher kib = Pattern.compile("VmRSS:\\s+([0-9]+)")
                .matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
        return Samples.number(
                Long.parseLong(kib.results().findFirst().orElseThrow().group(1)) / 1024.0, 1);
    }

    private static Path sleeperJar(Path directory) throws IOException {
        Path jar = directory.resolve("sleeper.jar");
        String entry = Sleeper.class.getName().replace('.', '/') + ".class";
        String manifest = "Manifest-Version: 1.0\nMain-Class: " + Sleeper.class.getName() + "\n";
        try (JarOutputStream out = new JarOutputStream(
                        Files.newOutputStream(jar), new Manifest(new ByteArrayInputStream(manifest.getBytes(UTF_8))));
                InputStream bytes = Sleeper.class.getResourceAsStream("/" + entry)) {
            out.putNextEntry(new JarEntry(entry));
            bytes.transferTo(out);
        }
        return jar;
    }
}
