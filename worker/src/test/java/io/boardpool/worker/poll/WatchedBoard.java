package io.boardpool.worker.poll;

import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Interceptor;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.worker.TestWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** A practice board that refuses nothing, with the views of it that the poller's tests need. */
final class WatchedBoard implements AutoCloseable {
    private final PracticeBoard board;
    final Forum forum;

    /** The status of each answer to /board.json. */
    final List<Integer> pageStatuses = new CopyOnWriteArrayList<>();

    private final Map<String, Interceptor> routes = new ConcurrentHashMap<>();

    WatchedBoard(Generation generation) {
        board = PracticeBoard.start(rules(generation));
        forum = board.forum();
        board.intercept((arrival, own) -> routes.getOrDefault(
                        arrival.target().replaceFirst("\\?.*", ""), (any, answer) -> answer.get())
                .answer(arrival, own));
        onPages((arrival, page) -> page.get());
    }

    String url() {
        return board.url().toString();
    }

    void become(Generation generation) {
        board.setRules(rules(generation));
    }

    /** Intercepts one path, whatever its query. */
    void on(String path, Interceptor interceptor) {
        routes.put(path, interceptor);
    }

    void serve(String path, Answer answer) {
        on(path, (arrival, own) -> answer);
    }

    void restore(String... paths) {
        Stream.of(paths).forEach(routes::remove);
    }

    /** The path and query of every request, in order. */
    List<String> targets() {
        return board.traffic().arrivals().stream().map(Arrival::target).toList();
    }

    /** Intercepts /board.json and no other route. */
    void onPages(Interceptor interceptor) {
        on("/board.json", (arrival, own) -> {
            Answer answer = interceptor.answer(arrival, own);
            pageStatuses.add(answer.status());
            return answer;
        });
    }

    /** Does something once, between the first page of a scan and the second. */
    void betweenPages(Runnable action) {
        AtomicBoolean done = new AtomicBoolean();
        onPages((arrival, page) -> {
            if (arrival.target().contains("offset=500") && !done.getAndSet(true)) {
                action.run();
            }
            return page.get();
        });
    }

    long requests(String path) {
        return board.traffic().arrivals().stream()
                .filter(arrival -> arrival.target().startsWith(path))
                .count();
    }

    /** Each change after the baseline as its type, collection and id. */
    static List<String> news(TestWorker worker) {
        return worker.changes().stream()
                .filter(change -> change.item() != null)
                .map(change -> change.type().word() + " " + change.item().kind().collection() + " "
                        + change.item().id())
                .toList();
    }

    private static Rules rules(Generation generation) {
        return new Rules(generation, 10_000, 10_000, Duration.ofMinutes(1));
    }

    @Override
    public void close() {
        board.close();
    }
}
