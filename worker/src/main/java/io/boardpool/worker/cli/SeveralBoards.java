package io.boardpool.worker.cli;

import io.boardpool.coordinator.membership.JoinRefusedException;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisConnections;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.BoardSummary;
import io.boardpool.coordinator.status.Trouble;
import io.boardpool.worker.loop.Scheduler;
import io.boardpool.worker.service.ParallelReads;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Reads the same of several boards, for a command. One board that cannot be read does not hide the others. */
final class SeveralBoards {
    private SeveralBoards() {}

    /**
     * In the order of the names. It throws only if Redis answers for none of them.
     *
     * @param otherwise makes the result for a board that cannot be read, from a summary that says why
     */
    static <T> List<T> read(
            RedisConnections connections,
            List<String> names,
            Function<BoardRedis, T> read,
            Function<BoardSummary, T> otherwise) {
        Queue<RedisUnavailableException> failures = new ConcurrentLinkedQueue<>();
        Function<String, T> readOne = name -> {
            try {
                BoardRedis redis = new BoardRedis(connections, name);
                Membership.checkFormat(redis);
                return read.apply(redis);
            } catch (JoinRefusedException e) {
                return otherwise.apply(BoardSummary.without(name, "", Trouble.REFUSED, String.valueOf(e.getMessage())));
            } catch (RedisUnavailableException e) {
                failures.add(e);
                return otherwise.apply(
                        BoardSummary.without(name, "", Trouble.REDIS_AWAY, String.valueOf(e.getMessage())));
            }
        };
        ExecutorService threads = Executors.newCachedThreadPool(Scheduler.daemons("status"));
        try {
            List<T> boards = ParallelReads.start(names, readOne, threads).stream()
                    .map(CompletableFuture::join)
                    .toList();
            if (!names.isEmpty() && failures.size() == names.size()) {
                throw failures.remove();
            }
            return boards;
        } finally {
            threads.shutdown();
        }
    }
}
