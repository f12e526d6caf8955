package io.boardpool.coordinator.redis;

import io.boardpool.common.internal.Ticker;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode.NodeFlag;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lettuce's cluster client, and its view of the nodes. */
final class Cluster implements AutoCloseable {
    private static final Duration REFRESH_GAP = Duration.ofMillis(500);

    private final RedisAddress address;
    private final RedisClusterClient client;
    private volatile boolean loaded;
    private CompletableFuture<?> refresh = CompletableFuture.completedFuture(null);
    private Ticker.@Nullable Deadline nextRefresh;

    Cluster(RedisAddress address, ClientResources resources, ClientOptions options) {
        this.address = address;
        this.client = RedisClusterClient.create(resources, address.seeds());
        client.setOptions(ClusterClientOptions.builder(options)
                .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                        .enablePeriodicRefresh(Duration.ofSeconds(30))
                        .disableAdaptiveRefreshTrigger(ClusterTopologyRefreshOptions.RefreshTrigger.ASK_REDIRECT)
                        .adaptiveRefreshTriggersTimeout(Duration.ofSeconds(1))
                        .build())
                .build());
    }

    RedisURI primaryOf(String key) {
        int slot = SlotHash.getSlot(key);
        RedisClusterNode node = view().getMasterBySlot(slot);
        if (node == null) {
            refreshSoon();
            throw new ClusterUnsettledException(address.toString(), new RedisException("no node has slot " + slot));
        }
        return node.getUri();
    }

    /** The primaries that have slots. */
    List<RedisURI> primaries() {
        return nodes(node -> node.is(NodeFlag.UPSTREAM) && !node.hasNoSlots());
    }

    /** Primaries and replicas, without those that have failed and were replaced. */
    List<RedisURI> nodes() {
        return nodes(node -> !node.is(NodeFlag.FAIL) || !node.hasNoSlots());
    }

    private List<RedisURI> nodes(Predicate<RedisClusterNode> wanted) {
        return view().stream().filter(wanted).map(RedisClusterNode::getUri).toList();
    }

    /** A cluster connection for the keys of one node. */
    @SuppressWarnings("FutureReturnValueIgnored") // The connection is given up either way.
    NodeConnection.Open connect(RedisURI node) {
        StatefulRedisClusterConnection<String, String> whole = client.connect();
        try {
            StatefulRedisConnection<String, String> direct = whole.getConnection(node.getHost(), node.getPort());
            return new NodeConnection.Open(whole, whole.sync(), direct, address.at(node.getHost(), node.getPort()));
        } catch (RuntimeException e) {
            whole.closeAsync();
            throw new RedisConnectionException("Cannot connect", e);
        }
    }

    /** Asks the nodes for their slots in the background, unless that is under way or was just done. */
    private synchronized CompletableFuture<?> refresh() {
        if (refresh.isDone() && (nextRefresh == null || nextRefresh.hasPassed())) {
            nextRefresh = Ticker.SYSTEM.after(REFRESH_GAP);
            refresh = client.refreshPartitionsAsync().toCompletableFuture();
        }
        return refresh;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next failing call asks again.
    void refreshSoon() {
        refresh();
    }

    private Partitions view() {
        if (!loaded) {
            try {
                refresh().join();
                loaded = true;
            } catch (CompletionException e) {
                // Lettuce lists what each node has answered as suppressed exceptions.
                Throwable all = e.getCause() == null ? e : e.getCause();
                throw RedisUnavailableException.of(
                        address, all.getSuppressed().length > 0 ? all.getSuppressed()[0] : all);
            }
        }
        return client.getPartitions();
    }

    @Override
    public void close() {
        client.shutdown(Duration.ZERO, Duration.ofMillis(500));
    }
}
