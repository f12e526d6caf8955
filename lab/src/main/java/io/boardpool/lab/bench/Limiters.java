package io.boardpool.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.LimitRule;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.budget.RequestRecord;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.coordinator.redis.RedisConnections;
import io.boardpool.testkit.TestRedis;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.BucketProxy;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.redisson.Redisson;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** boardpool's budget and its peers behind one interface, each set up as its own documentation shows. */
final class Limiters implements AutoCloseable {
    /** Asks without waiting. */
    interface Limiter {
        /** What to call once the response is in, or nothing if there is no permit now. */
        Optional<Runnable> tryAcquire(int caller);
    }

    private static final Optional<Runnable> GRANTED = Optional.of(() -> {});

    private final TestRedis server;
    private final RedisClient lettuce;
    private final StatefulRedisConnection<byte[], byte[]> connection;
    private final RedissonClient redisson;
    private final List<RedisConnections> pools = new ArrayList<>();

    Limiters(TestRedis server) {
        this.server = server;
        lettuce = RedisClient.create(server.uri());
        connection = lettuce.connect(ByteArrayCodec.INSTANCE);
        Config config = new Config();
        config.useSingleServer().setAddress(server.uri());
        redisson = Redisson.create(config);
    }

    Limiter ping() {
        return caller -> permit(connection.sync().ping().equals("PONG"));
    }

    Limiter boardpool(Limit limit, Duration timeout) {
        return boardpool(limit, timeout, Ticker.SYSTEM);
    }

    Limiter boardpool(Limit limit, Duration timeout, Ticker ticker) {
        return boardpool(new RateLimitConfig(limit.count(), 1, limit.window(), timeout), ticker);
    }

    /** With a line of {@code limits} for each. */
    Limiter boardpool(List<Limit> limits, Duration timeout) {
        List<LimitRule> rules = limits.stream()
                .map(limit -> new LimitRule(List.of(LimitRule.READ), limit, false))
                .toList();
        return boardpool(RateLimitConfig.of(rules, timeout, ""), Ticker.SYSTEM);
    }

    private Limiter boardpool(RateLimitConfig rateLimits, Ticker ticker) {
        RedisConnections connections = new RedisConnections(RedisAddress.parse(server.uri()), ticker);
        pools.add(connections);
        BoardRedis redis = new BoardRedis(connections, name());
        redis.useEpoch(new Membership(
                        redis,
                        new WorkerIdentity("bench", "bench", "none", rateLimits.requestTimeout(), false, false),
                        rateLimits)
                .join(Checkpoint.NONE));
        Budget budget = new Budget(redis, rateLimits, "bench");
        return caller -> budget.tryAcquire(Method.GET) instanceof Grant.Granted granted
                ? Optional.of(
                        () -> budget.finish(granted.permit(), new RequestRecord("bench", "/", 200, 0, "", true, true)))
                : Optional.empty();
    }

    Limiter bucket4j(Limit limit) {
        return bucket4j(limit.count(), limit);
    }

    /** A bucket of one token cannot burst, so it spaces its requests evenly over the padded window. */
    Limiter bucket4jPaced(Limit limit, Duration padding) {
        return bucket4j(1, new Limit(limit.count(), limit.window().plus(padding)));
    }

    private Limiter bucket4j(int capacity, Limit refill) {
        BucketConfiguration configuration = BucketConfiguration.builder()
                .addLimit(bandwidth -> bandwidth.capacity(capacity).refillGreedy(refill.count(), refill.window()))
                .build();
        BucketProxy bucket = Bucket4jLettuce.casBasedBuilder(connection)
                .build()
                .builder()
                .withOptimization(Optimizations.batching())
                .build(name().getBytes(UTF_8), () -> configuration);
        return caller -> permit(bucket.tryConsume(1));
    }

    Limiter redisson(Limit limit, Duration padding) {
        RRateLimiter limiter =
                newRedisson(new Limit(limit.count(), limit.window().plus(padding)));
        return caller -> permit(limiter.tryAcquire());
    }

    /** An {@code RRateLimiter} has one limit, so several take one each. All are asked at once. */
    Limiter redisson(List<Limit> limits) {
        List<RRateLimiter> each = limits.stream().map(this::newRedisson).toList();
        return caller -> permit(each.stream().map(RRateLimiter::tryAcquireAsync).toList().stream()
                .allMatch(answer -> answer.toCompletableFuture().join()));
    }

    private RRateLimiter newRedisson(Limit limit) {
        RRateLimiter limiter = redisson.getRateLimiter(name());
        limiter.trySetRate(RateType.OVERALL, limit.count(), limit.window());
        return limiter;
    }

    /** Each caller has a limiter of its own, with an equal share. */
    Limiter resilience4j(Limit limit, int callers) {
        RateLimiterConfig share = RateLimiterConfig.custom()
                .limitForPeriod(limit.count() / callers)
                .limitRefreshPeriod(limit.window())
                .timeoutDuration(Duration.ZERO)
                .build();
        List<RateLimiter> each = IntStream.range(0, callers)
                .mapToObj(caller -> RateLimiter.of(name(), share))
                .toList();
        return caller -> permit(each.get(caller).acquirePermission());
    }

    private static Optional<Runnable> permit(boolean granted) {
        return granted ? GRANTED : Optional.empty();
    }

    private static String name() {
        return UUID.randomUUID().toString();
    }

    @Override
    public void close() {
        pools.forEach(RedisConnections::close);
        redisson.shutdown(0, 1, TimeUnit.SECONDS);
        lettuce.close();
    }
}
