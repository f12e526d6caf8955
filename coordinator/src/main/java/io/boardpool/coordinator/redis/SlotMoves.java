package io.boardpool.coordinator.redis;

import static java.util.Objects.requireNonNullElse;

import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Tells a moved slot from a failover. After either, a board is on another server than {@code meta.run_id} names.
 *
 * <p>It has moved, and lost nothing, if the former server still runs, and if both that server's primary and the
 * board's new one have been primaries without a break since before the board's last write. The former server is its
 * own primary, unless it gave away its last slot and so became a replica. Whatever is not known counts as a failover.
 *
 * <p>A promotion gives a server a new replication id. So a primary that still has the id under which the board joined it has
 * had no break since, even if this process has not watched it.
 */
final class SlotMoves {
    private static final Script FOLLOW = Script.load("redis/follow_slot");

    /** {@code self} is the node's own line of {@code CLUSTER NODES}. */
    private record Node(ServerInfo info, RedisClusterNode self, Optional<Long> primarySince) {}

    private final RedisConnections connections;
    private final Cluster cluster;
    private final BiFunction<Script, ScriptArgs, ScriptReply> scripts;

    SlotMoves(RedisConnections connections, Cluster cluster, BiFunction<Script, ScriptArgs, ScriptReply> scripts) {
        this.connections = connections;
        this.cluster = cluster;
        this.scripts = scripts;
    }

    /** Binds the board to its present server if its slot has moved. Returns the id of the server that was judged. */
    String follow() {
        ScriptReply where = scripts.apply(FOLLOW, new ScriptArgs());
        String present = where.fields().required("server");
        if (!where.either("bound", "unbound")) {
            String former = where.fields().required("former");
            stableSinceMs(former, where.fields().textOr("replication_id", ""), present)
                    .ifPresent(ms -> scripts.apply(
                                    FOLLOW,
                                    new ScriptArgs()
                                            .with("former", former)
                                            .with("server", present)
                                            .with(
                                                    "stable_since",
                                                    ms
                                                            + connections
                                                                    .ticker()
                                                                    .offset()
                                                                    .toMillis()))
                            .either("bound", "unbound"));
        }
        return present;
    }

    /** Since when both primaries have been primaries, on the former server's clock, which timed the last write. */
    private Optional<Long> stableSinceMs(String formerId, String joinedReplicationId, String presentId) {
        List<Node> nodes = cluster.nodes().stream()
                .flatMap(node -> look(connections.shared().nodeAt(cluster, node)).stream())
                .toList();
        Optional<Node> former = withRunId(nodes, formerId);
        Optional<Long> source = former.flatMap(node -> primaryOf(nodes, node)).flatMap(Node::primarySince);
        Optional<Long> target = withRunId(nodes, presentId).flatMap(Node::primarySince);
        if (former.isEmpty() || source.isEmpty() || target.isEmpty()) {
            return Optional.empty();
        }
        ServerInfo info = former.get().info();
        boolean sourceIsProven =
                info.isPrimary() && !joinedReplicationId.isEmpty() && joinedReplicationId.equals(info.replicationId());
        return info.clockMsAt(!sourceIsProven && source.get() - target.get() > 0 ? source.get() : target.get());
    }

    private static Optional<Node> look(NodeConnection connection) {
        try {
            return connection.send(open -> {
                ServerInfo info = connection.server().freshInfo(open);
                return ClusterPartitionParser.parse(open.node().sync().clusterNodes()).stream()
                        .filter(node -> node.is(RedisClusterNode.NodeFlag.MYSELF))
                        .findAny()
                        .map(self -> new Node(info, self, connection.server().primarySince()));
            });
        } catch (RedisUnavailableException away) {
            return Optional.empty();
        }
    }

    private static Optional<Node> withRunId(List<Node> nodes, String runId) {
        return nodes.stream()
                .filter(node -> node.info().runId().equals(Optional.of(runId)))
                .findAny();
    }

    private static Optional<Node> primaryOf(List<Node> nodes, Node member) {
        String id = requireNonNullElse(member.self().getSlaveOf(), member.self().getNodeId());
        return nodes.stream().filter(node -> node.self().getNodeId().equals(id)).findAny();
    }
}
