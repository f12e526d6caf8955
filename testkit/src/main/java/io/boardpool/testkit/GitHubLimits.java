package io.boardpool.testkit;

import io.boardpool.local.practice.Answer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** GitHub's hourly and secondary limits for one user, as its documentation gives them. Refused requests do not count. */
public final class GitHubLimits {
    private static final int POSTS_A_MINUTE = 80;
    private static final int POSTS_AN_HOUR = 500;

    private final Duration minute;
    private final Duration hour;
    private final int readsAMinute;
    private final int requestsAnHour;
    private final Deque<Instant> reads = new ArrayDeque<>();
    private final Deque<Instant> posts = new ArrayDeque<>();
    private Instant reset = Instant.EPOCH;
    private int used;

    /** {@code minute} is how long one of GitHub's minutes takes, in whole seconds. */
    public GitHubLimits(Duration minute, int readsAMinute, int requestsAnHour) {
        this.minute = minute;
        this.hour = minute.multipliedBy(60);
        this.readsAMinute = readsAMinute;
        this.requestsAnHour = requestsAnHour;
    }

    public static GitHubLimits documented(Duration minute) {
        return new GitHubLimits(minute, 900, 5000);
    }

    /** Counts a request towards the secondary limits, unless it is refused. */
    Optional<Answer> refusal(boolean isPost, Instant now) {
        if (!now.isBefore(reset)) {
            reset = Instant.ofEpochSecond(now.plus(hour).getEpochSecond());
            used = 0;
        }
        if (used >= requestsAnHour) {
            return Optional.of(Answer.json(403, "{\"message\": \"API rate limit exceeded.\"}"));
        }
        reads.removeIf(at -> !at.plus(minute).isAfter(now));
        posts.removeIf(at -> !at.plus(hour).isAfter(now));
        long recentPosts =
                posts.stream().filter(at -> at.plus(minute).isAfter(now)).count();
        if (isPost ? recentPosts >= POSTS_A_MINUTE || posts.size() >= POSTS_AN_HOUR : reads.size() >= readsAMinute) {
            return Optional.of(Answer.json(403, "{\"message\": \"You have exceeded a secondary rate limit.\"}")
                    .withHeader("Retry-After", Long.toString(minute.toSeconds())));
        }
        (isPost ? posts : reads).add(now);
        return Optional.empty();
    }

    /** Counts an answer towards the hourly limit, of which a 304 is free, and adds that limit's headers. */
    Answer charge(Answer answer) {
        used += answer.status() == 304 || answer.status() == 403 ? 0 : 1;
        return answer.withHeader("X-RateLimit-Limit", Integer.toString(requestsAnHour))
                .withHeader("X-RateLimit-Remaining", Integer.toString(requestsAnHour - used))
                .withHeader("X-RateLimit-Used", Integer.toString(used))
                .withHeader("X-RateLimit-Reset", Long.toString(reset.getEpochSecond()));
    }
}
