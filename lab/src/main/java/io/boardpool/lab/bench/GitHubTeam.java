package io.boardpool.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.GitHubImitation;
import io.boardpool.testkit.GitHubImitation.Exchange;
import io.boardpool.testkit.GitHubLimits;
import io.boardpool.testkit.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** Ten Node processes that follow and answer a repository of their own, and what they and the repository saw. */
final class GitHubTeam implements AutoCloseable {
    /** How many times faster than real time the benchmark's clock runs. */
    static final int SPEED = 20;

    static final int AGENTS = 10;

    final String name;
    final GitHubImitation github = new GitHubImitation(GitHubLimits.documented(scaled(Duration.ofMinutes(1))));
    private final BenchPool pool = new BenchPool(Generation.V0_3);
    private final String mode;
    private final Duration interval;
    private final List<Process> agents = new ArrayList<>();
    private final List<Path> logs = new ArrayList<>();

    /** By collection and id, when each item was made that the agents are to hear of. */
    private final Map<String, Instant> made = new HashMap<>();

    /** {@code mode} is {@code pool}, {@code alone} or {@code clustered}. */
    GitHubTeam(String name, String mode, Duration interval) throws IOException {
        this.name = name;
        this.mode = mode;
        this.interval = interval;
    }

    static Duration scaled(Duration time) {
        return time.dividedBy(SPEED);
    }

    /** Returns once every agent follows the repository. */
    void start() throws IOException, InterruptedException {
        if (mode.equals("pool")) {
            pool.awaitChanges(pool.start("one", "", workerFlags()), 1);
        }
        String script = IOUtils.resourceToString("/io/boardpool/lab/bench/agent.js", UTF_8);
        List<String> node = TestTools.octokitCommand(pool.directory, script);
        for (int agent = 0; agent < AGENTS; agent++) {
            List<String> command = new ArrayList<>(node);
            command.addAll(List.of(mode, "" + agent, "" + github.url(), "" + pool.redis.port(), "" + SPEED));
            command.add("" + scaled(interval).toMillis());
            logs.add(pool.directory.resolve("agent-" + agent));
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .redirectOutput(logs.get(agent).toFile());
            builder.environment().clear();
            agents.add(pool.run(builder));
        }
        for (int agent = 0; agent < AGENTS; agent++) {
            Path log = logs.get(agent);
            BenchPool.until(agents.get(agent), () -> lines(log).contains("ready"));
        }
    }

    /** The profile's limits and the default times, on the benchmark's clock. A window cannot be shorter than 1 s. */
    private String[] workerFlags() throws IOException {
        Map<String, String> times = Map.of(
                "per: 1h", "per: " + millis(Duration.ofHours(1)),
                "per: 1m", "per: " + millis(Duration.ofMinutes(1)),
                "at_least: 1m", "at_least: " + millis(Duration.ofMinutes(1)),
                "max: 1, per: 1s", "max: " + SPEED + ", per: 1s");
        return GitHubFlags.of(
                pool,
                github.url().toString(),
                times,
                "--probe-interval=" + millis(interval),
                "--read-gap=" + millis(Duration.ofSeconds(10)),
                "--read-interval=" + millis(Duration.ofMinutes(5)) + "-" + millis(Duration.ofMinutes(15)));
    }

    private static String millis(Duration time) {
        return scaled(time).toMillis() + "ms";
    }

    /** On Redis 7, Bottleneck 2.19.5 fails where it would register again, as after a stall of the machine. */
    void requireAllAgents() {
        assertThat(agents).as("the agents of: %s. Did the machine stall?", name).allMatch(Process::isAlive);
    }

    /** The time is taken under the imitation's lock, so that no item shows after one with a later time. */
    void open(String text) {
        synchronized (github) {
            Instant now = Instant.now();
            made.put("threads " + github.open("ann", text, now), now);
        }
    }

    void comment(int issue, String text) {
        synchronized (github) {
            Instant now = Instant.now();
            made.put("replies " + github.comment(issue, "bob", text, now), now);
        }
    }

    List<Exchange> exchanges(Instant from, Instant to) {
        return github.exchanges().stream()
                .filter(exchange -> !exchange.request().at().isBefore(from)
                        && exchange.request().at().isBefore(to))
                .toList();
    }

    /** From each item that was made before {@code end} to each agent's hearing of it. One that an agent missed is left out. */
    Samples newsSeconds(Instant end) {
        Samples seconds = new Samples();
        for (Path log : logs) {
            Map<String, Instant> heard = new HashMap<>();
            lines(log).stream().skip(1).forEach(line -> {
                int time = line.lastIndexOf(' ');
                heard.put(line.substring(0, time), Instant.ofEpochMilli(Long.parseLong(line.substring(time + 1))));
            });
            made.forEach((item, at) -> {
                Instant when = heard.get(item);
                if (at.isBefore(end) && when != null) {
                    seconds.add(secondsBetween(at, when));
                }
            });
        }
        return seconds;
    }

    /** From each issue that was opened in that time to its answer. None may have two. */
    Samples answerSeconds(Instant from, Instant to) {
        Samples seconds = new Samples();
        List<Exchange> answers = github.exchanges().stream()
                .filter(exchange -> exchange.status() == 201)
                .toList();
        assertThat(answers)
                .as(name)
                .extracting(answer -> answer.request().target())
                .doesNotHaveDuplicates();
        for (Exchange answer : answers) {
            Instant opened = requireNonNull(
                    made.get("threads " + answer.request().target().replaceAll("[^0-9]", "")));
            if (!opened.isBefore(from) && opened.isBefore(to)) {
                seconds.add(secondsBetween(opened, answer.request().at()));
            }
        }
        return seconds;
    }

    private static double secondsBetween(Instant from, Instant to) {
        return Duration.between(from, to).multipliedBy(SPEED).toMillis() / 1000.0;
    }

    private static List<String> lines(Path log) {
        return Uncheck.get(() -> Files.readAllLines(log));
    }

    @Override
    public void close() throws IOException {
        pool.close();
        github.close();
    }
}
