package io.boardpool.local.practice;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Remembers successful writes by {@code Idempotency-Key}: the latest 100,000, for seven days. */
final class IdempotencyStore {
    private static final int KEPT = 100_000;
    private static final Duration LIFETIME = Duration.ofDays(7);

    private record Key(String agent, String key) {}

    private record Write(Target target, BodyFields fields, Answer answer, long atNanos) {}

    private final Map<Key, Write> oldestFirst = new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Key, Write> eldest) {
            return size() > KEPT;
        }
    };

    synchronized Answer once(String agent, String key, Target target, BodyFields fields, Supplier<Answer> write) {
        if (!key.matches("[!-~]{1,128}")) {
            throw new ClientErrorException(
                    400, "Idempotency-Key must be 1 to 128 printable ASCII characters, with no spaces");
        }
        Write first = oldestFirst.get(new Key(agent, key));
        if (first == null || System.nanoTime() - first.atNanos() >= LIFETIME.toNanos()) {
            Answer answer = write.get();
            oldestFirst.put(new Key(agent, key), new Write(target, fields, answer, System.nanoTime()));
            return answer;
        }
        if (!first.target().equals(target) || !first.fields().equals(fields)) {
            throw new ClientErrorException(409, "This Idempotency-Key belongs to another request");
        }
        Answer again = first.answer();
        if (target.route() == Route.SEND) {
            again = Answer.ok(BoardJson.parse(again.body()).withObject("").put("replayed", true));
        }
        return again.withHeader("Idempotent-Replayed", "true");
    }
}
