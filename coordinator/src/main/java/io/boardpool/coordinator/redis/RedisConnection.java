package io.boardpool.coordinator.redis;

import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** A connection to Redis. On a cluster it has a {@link NodeConnection} for each primary, so that one's fault holds up no other. */
public final class RedisConnection implements AutoCloseable {
    private final RedisConnections connections;
    private final Map<String, NodeConnection> byNode = new ConcurrentHashMap<>();
    private volatile boolean closed;

    RedisConnection(RedisConnections connections) {
        this.connections = connections;
    }

    /** The connection to the primary that has this key, as far as this process knows. */
    NodeConnection nodeFor(String key) {
        Cluster cluster = connections.cluster();
        return cluster == null ? onlyNode() : nodeAt(cluster, cluster.primaryOf(key));
    }

    /** The connections to all primaries. */
    List<NodeConnection> primaries() {
        Cluster cluster = connections.cluster();
        return cluster == null
                ? List.of(onlyNode())
                : cluster.primaries().stream()
                        .map(node -> nodeAt(cluster, node))
                        .toList();
    }

    NodeConnection nodeAt(Cluster cluster, RedisURI node) {
        return nodeNamed(RedisAddress.nameOf(node), () -> cluster.connect(node));
    }

    private NodeConnection onlyNode() {
        return nodeNamed(connections.address().toString(), connections::connectToPrimary);
    }

    private NodeConnection nodeNamed(String name, Supplier<NodeConnection.Open> connect) {
        NodeConnection connection =
                byNode.computeIfAbsent(name, absent -> new NodeConnection(connections, name, connect));
        if (closed) {
            connection.close();
        }
        return connection;
    }

    /** The address of the server at the other end. Not for a cluster. */
    public RedisURI primary() {
        return onlyNode().primary();
    }

    /** Keeps up with the primaries that the sentinels or the cluster name. Call it about once a second. */
    public void followPrimaries() {
        Cluster cluster = connections.cluster();
        try {
            if (cluster != null) {
                followCluster(cluster);
            } else if (connections.address().usesSentinel()) {
                // A former primary may accept writes for seconds after a failover, and all of those are lost.
                onlyNode().leaveUnlessAt(connections::findPrimary);
            }
        } catch (RedisException | RedisUnavailableException nobodyAnswers) {
            // The calls that need Redis report it.
        }
    }

    /** Looks at each primary, since {@link SlotMoves} must know for how long it has been one. */
    private void followCluster(Cluster cluster) {
        List<String> names = cluster.nodes().stream().map(RedisAddress::nameOf).toList();
        for (String name : List.copyOf(byNode.keySet())) {
            NodeConnection gone = names.contains(name) ? null : byNode.remove(name);
            if (gone != null) {
                gone.close();
            }
        }
        for (NodeConnection connection : primaries()) {
            try {
                connection.send(connection.server()::recentInfo);
            } catch (RedisUnavailableException away) {
                // The calls for its boards report it.
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        byNode.values().forEach(NodeConnection::close);
    }
}
