package io.boardpool.lab.bench;

import static io.boardpool.lab.bench.GitHubTeam.scaled;
import static io.boardpool.testkit.Await.eventually;

import io.boardpool.testkit.GitHubImitation.Exchange;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;

/**
 * Ten agents follow and answer a repository for an hour, and then a hundred issues are opened at once. The teams run
 * side by side, each on its own imitation of GitHub, and get the same changes at the same moments.
 */
final class GitHubBench {
    private static final Duration INTERVAL = Duration.ofSeconds(30);
    private static final Duration HOUR = scaled(Duration.ofHours(1));
    private static final int OLD_ISSUES = 300;
    private static final int CHANGES = 120;
    private static final int ISSUES = CHANGES / 4;
    private static final int BURST = 100;

    private final List<GitHubTeam> teams;
    private final Random random = new Random(1);

    private GitHubBench(List<GitHubTeam> teams) {
        this.teams = teams;
    }

    static void run() throws Exception {
        try (GitHubTeam pool = new GitHubTeam("the pool", "pool", INTERVAL);
                GitHubTeam alone = new GitHubTeam("Octokit, alone", "alone", INTERVAL);
                GitHubTeam clustered = new GitHubTeam("Octokit, clustered", "clustered", INTERVAL)) {
            new GitHubBench(List.of(pool, alone, clustered)).measure();
        }
    }

    private void measure() throws Exception {
        fill();
        for (GitHubTeam team : teams) {
            team.start();
        }
        Instant start = Instant.now();
        long[] moments = random.longs(CHANGES, 0, HOUR.toMillis()).sorted().toArray();
        for (int n = 0; n < CHANGES; n++) {
            sleepUntil(start.plusMillis(moments[n]));
            change(n % (CHANGES / ISSUES) == 0);
        }
        Instant end = start.plus(HOUR);
        sleepUntil(end);
        awaitAnswers(start, ISSUES);
        Instant burst = Instant.now();
        for (int n = 0; n < BURST; n++) {
            change(true);
        }
        awaitAnswers(burst, BURST);
        Instant answered = Instant.now();

        Bench.row("Who | Requests in the hour | 304 | Others | Refused | News, s: mean | median | missed | Answer, s"
                + " | Burst: requests | refused | last answer, s");
        for (GitHubTeam team : teams) {
            List<Exchange> hour = team.exchanges(start, end);
            List<Exchange> after = team.exchanges(burst, answered);
            Samples news = team.newsSeconds(end);
            Bench.row(
                    team.name,
                    Samples.number(hour.size(), 0),
                    Samples.number(count(hour, 304), 0),
                    Samples.number(hour.size() - count(hour, 304), 0),
                    count(hour, 403),
                    Samples.number(news.mean(), 1),
                    news.spread(1),
                    CHANGES * GitHubTeam.AGENTS - news.count(),
                    team.answerSeconds(start, end).spread(0),
                    after.size(),
                    count(after, 403),
                    Samples.number(team.answerSeconds(burst, answered).quantile(1), 0));
        }
    }

    /** Issues with three comments each, from the last 25 days, which the pool keeps and scans. */
    private void fill() {
        for (int n = 0; n < OLD_ISSUES; n++) {
            Instant at = Instant.now().minus(Duration.ofHours(2L * (OLD_ISSUES - n)));
            String text = BenchPool.text(80, random);
            for (GitHubTeam team : teams) {
                int issue = team.github.open("ann", text, at);
                for (int comment = 0; comment < 3; comment++) {
                    team.github.comment(issue, "bob", text, at);
                }
            }
        }
    }

    private void change(boolean opens) {
        String text = BenchPool.text(80, random);
        int issue = 1 + random.nextInt(OLD_ISSUES);
        for (GitHubTeam team : teams) {
            team.requireAllAgents();
            if (opens) {
                team.open(text);
            } else {
                team.comment(issue, text);
            }
        }
    }

    private void awaitAnswers(Instant since, int count) {
        eventually("every answer")
                .atMost(HOUR)
                .failFast(() -> teams.forEach(GitHubTeam::requireAllAgents))
                .pollInterval(Duration.ofMillis(200))
                .until(() -> teams.stream()
                        .allMatch(team -> team.answerSeconds(since, Instant.MAX).count() == count));
    }

    private static long count(List<Exchange> exchanges, int status) {
        return exchanges.stream()
                .filter(exchange -> exchange.status() == status)
                .count();
    }

    private static void sleepUntil(Instant time) throws InterruptedException {
        Thread.sleep(Math.max(0, Duration.between(Instant.now(), time).toMillis()));
    }
}
