package io.boardpool.testkit;

import static io.boardpool.testkit.Await.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.MigrateArgs;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A real Redis Cluster of three primaries, each with a replica. Its nodes are always local processes. */
public final class TestCluster implements AutoCloseable {
    private static final int PRIMARIES = 3;

    private final List<TestRedis> nodes = new ArrayList<>();
    private final Map<TestRedis, String> ids = new HashMap<>();
    private final Set<TestRedis> away = new HashSet<>();

    private TestCluster() {}

    public static TestCluster start() {
        return start(List::of);
    }

    /** Returns once every replica follows its primary. {@code arguments} is asked once for each node. */
    public static TestCluster start(Supplier<List<String>> arguments) {
        TestCluster cluster = new TestCluster();
        for (int i = 0; i < 2 * PRIMARIES; i++) {
            cluster.addNode(arguments.get());
        }
        cluster.awaitAll("to know each other", "cluster_known_nodes:" + 2 * PRIMARIES);
        for (int i = 0; i < PRIMARIES; i++) {
            TestRedis primary = cluster.primary(i);
            TestRedis replica = cluster.replica(i);
            eventually("a replica")
                    .ignoreExceptions()
                    .until(() -> replica.commands().clusterReplicate(cluster.idOf(primary)) != null);
        }
        for (int i = 0; i < PRIMARIES; i++) {
            cluster.awaitReplicated(i);
        }
        // Without the need for full coverage, a node is up before it has heard of every slot.
        cluster.awaitAll("to know all slots", "cluster_slots_assigned:" + SlotHash.SLOT_COUNT);
        cluster.awaitAll("to be up", "cluster_state:ok");
        return cluster;
    }

    private void addNode(List<String> more) {
        int busPort = TestRedis.freePort();
        List<String> arguments = new ArrayList<>(List.of(("--cluster-enabled yes --cluster-port " + busPort
                        + " --cluster-node-timeout 3000 --cluster-require-full-coverage no"
                        + " --repl-diskless-sync-delay 0 --repl-ping-replica-period 1")
                .split(" ", -1)));
        arguments.addAll(more);
        TestRedis node = TestRedis.start(Backend.choose("local"), arguments);
        int i = nodes.size();
        node.commands().clusterSetConfigEpoch(i + 1);
        if (i < PRIMARIES) {
            node.commands()
                    .clusterAddSlots(IntStream.range(
                                    i * SlotHash.SLOT_COUNT / PRIMARIES, (i + 1) * SlotHash.SLOT_COUNT / PRIMARIES)
                            .toArray());
        }
        nodes.forEach(earlier -> cluster(earlier, "MEET", "127.0.0.1", "" + node.port(), "" + busPort));
        nodes.add(node);
        ids.put(node, node.commands().clusterMyId());
    }

    private void awaitAll(String what, String line) {
        eventually("the nodes " + what)
                .until(() -> nodes.stream()
                        .allMatch(node -> node.commands().clusterInfo().contains(line)));
    }

    private static void cluster(TestRedis node, String... words) {
        node.commands()
                .dispatch(
                        CommandType.CLUSTER,
                        new StatusOutput<>(StringCodec.UTF8),
                        new CommandArgs<>(StringCodec.UTF8).addValues(words));
    }

    private String idOf(TestRedis node) {
        return String.valueOf(ids.get(node));
    }

    public String uri() {
        return "redis-cluster://"
                + nodes.stream().map(node -> "127.0.0.1:" + node.port()).collect(joining(","));
    }

    public List<TestRedis> nodes() {
        return List.copyOf(nodes);
    }

    /** The node that began as the primary of this third of the slots, from 0 to 2. */
    public TestRedis primary(int third) {
        return nodes.get(third);
    }

    public TestRedis replica(int third) {
        return nodes.get(PRIMARIES + third);
    }

    /** A board's name that starts with {@code prefix}, and whose slot is in this third. */
    public static String nameIn(int third, String prefix) {
        return IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> prefix + i)
                .filter(name -> thirdOf(name) == third)
                .findFirst()
                .orElseThrow();
    }

    /** The third of the slots that this board's is in. */
    public static int thirdOf(String board) {
        return SlotHash.getSlot(board) * PRIMARIES / SlotHash.SLOT_COUNT;
    }

    /** Waits until the replica has all that its primary has now. */
    public void awaitReplicated(int third) {
        awaitReplicated(replica(third), primary(third));
    }

    private static void awaitReplicated(TestRedis replica, TestRedis primary) {
        long written = offsetOf(primary);
        eventually("the replica to catch up")
                .ignoreExceptions()
                .until(() ->
                        replica.commands().info().contains("master_link_status:up") && offsetOf(replica) >= written);
    }

    /** After a failover, waits until the former primary has caught up, and every node knows it as a sound replica. */
    public void awaitFollowing(TestRedis replica, TestRedis primary) {
        awaitReplicated(replica, primary);
        eventually("the nodes to know the replica")
                .until(() -> nodes.stream().allMatch(node -> {
                    RedisClusterNode seen = ClusterPartitionParser.parse(
                                    node.commands().clusterNodes())
                            .getPartitionByNodeId(idOf(replica));
                    return idOf(primary).equals(seen.getSlaveOf()) && !seen.is(RedisClusterNode.NodeFlag.FAIL);
                }));
    }

    /** How many bytes of writes the node has had. */
    public static long offsetOf(TestRedis node) {
        return Long.parseLong(field(node, "master_repl_offset"));
    }

    /** Waits until this node is the primary of the board's slot, as all nodes that run see it. */
    public void awaitOwner(String board, TestRedis owner) {
        eventually("the slot's new primary")
                .until(() -> nodes.stream().filter(node -> !away.contains(node)).allMatch(node -> {
                    RedisClusterNode seen = ClusterPartitionParser.parse(
                                    node.commands().clusterNodes())
                            .getMasterBySlot(SlotHash.getSlot(board));
                    return seen != null && seen.getNodeId().equals(idOf(owner));
                }));
    }

    /** Moves a board's slot key by key. */
    public void moveSlot(String board, TestRedis from, TestRedis to, Runnable afterEachKey) {
        moveSlot(board, from, to, 1, afterEachKey);
    }

    /** Moves a board's slot in batches of so many keys, as {@code redis-cli --cluster reshard} does. */
    public void moveSlot(String board, TestRedis from, TestRedis to, int batch, Runnable afterEachBatch) {
        int port = tlsPort(to) == 0 ? to.port() : tlsPort(to);
        int slot = SlotHash.getSlot(board);
        to.commands().clusterSetSlotImporting(slot, idOf(from));
        from.commands().clusterSetSlotMigrating(slot, idOf(to));
        for (List<String> next = from.commands().clusterGetKeysInSlot(slot, batch);
                !next.isEmpty();
                next = from.commands().clusterGetKeysInSlot(slot, batch)) {
            from.commands().migrate("127.0.0.1", port, 0, 10_000, MigrateArgs.Builder.keys(next));
            afterEachBatch.run();
        }
        to.commands().clusterSetSlotNode(slot, idOf(to));
        try {
            from.commands().clusterSetSlotNode(slot, idOf(to));
        } catch (RedisCommandExecutionException e) {
            // It has heard that its last slot is gone, and is a replica already.
            assertThat(e).hasMessageContaining("only with masters");
        }
        awaitOwner(board, to);
    }

    /** 0 if the node has none. */
    public static int tlsPort(TestRedis node) {
        return Integer.parseInt(node.commands().configGet("tls-port").getOrDefault("tls-port", "0"));
    }

    /** SIGKILL. */
    public void kill(TestRedis node) {
        away.add(node);
        node.stop();
    }

    /** Starts a node that was killed. It remembers its place in the cluster, but not its last writes. */
    public void restart(TestRedis node) {
        node.restart();
        away.remove(node);
    }

    /** SIGSTOP: the node accepts connections, and answers nothing. */
    public void freeze(TestRedis node) {
        away.add(node);
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -STOP " + field(node, "process_id")).start();
            assertThat(kill.onExit().join().exitValue()).isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String field(TestRedis node, String name) {
        return node.commands().info().replaceFirst("(?s).*\n" + name + ":(\\d+).*", "$1");
    }

    @Override
    public void close() {
        nodes.forEach(TestRedis::close);
    }
}
