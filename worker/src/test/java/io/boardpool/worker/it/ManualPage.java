package io.boardpool.worker.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.local.redis.RedisInstall;
import io.boardpool.testkit.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A page of the manual, whose examples a test runs as they stand there. */
record ManualPage(String file) {

    /** The first block of code below this heading. */
    String code(String heading) throws IOException {
        Matcher section = Pattern.compile("(?ms)^#+ " + Pattern.quote(heading) + "\n(?:(?!^#).)*?^```\\w+\n(.*?)^```")
                .matcher(Files.readString(Path.of("../docs", file)));
        assertThat(section.find()).as("%s has code below '%s'", file, heading).isTrue();
        return section.group(1);
    }

    /** Runs that block through a shell, in which every command must succeed. Returns what it printed. */
    String run(String heading, Path directory, Map<String, String> variables) throws IOException, InterruptedException {
        RedisInstall redis = RedisInstall.obtain();
        String jar = Path.of(System.getProperty("java.home"), "bin", "java") + " -XX:TieredStopAtLevel=1 -jar "
                + System.getProperty("boardpool.jar");
        String lines = code(heading)
                .replace("redis-cli", redis.cliCommand())
                .replace("redis-server", String.join(" ", redis.serverCommand()))
                .replace("./boardpool", jar);
        ProcessBuilder shell = new ProcessBuilder("bash", "-eo", "pipefail", "-c", lines).directory(directory.toFile());
        shell.environment().keySet().removeIf(name -> name.startsWith("BOARDPOOL_"));
        shell.environment().putAll(variables);
        return TestTools.run(shell);
    }
}
