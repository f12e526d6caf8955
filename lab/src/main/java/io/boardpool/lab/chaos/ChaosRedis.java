package io.boardpool.lab.chaos;

import io.boardpool.testkit.TestRedis;
import io.lettuce.core.KillArgs;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** The run's Redis. It notes with each board exactly what a fault has made it lose. */
interface ChaosRedis extends AutoCloseable {
    BoardKeys keysOf(String board);

    String uri();

    /** The one server, if a relay can stand before it. */
    Optional<TestRedis> single();

    /** Returns once Redis is whole again. Faults of Redis come one at a time. */
    void inject(Fault fault, Random random) throws InterruptedException;

    @Override
    void close();

    /** Stops the server's writes, so that the record of these boards is complete when it is killed. */
    static void pauseAndRecord(TestRedis server, List<BoardKeys> boards) {
        client(server, "PAUSE", "60000", "WRITE");
        boards.forEach(board -> board.record(RedisRecorder::catchUp));
    }

    /** Closes every client's connection but the run's own. */
    static void disconnect(TestRedis server) {
        server.commands().clientKill(KillArgs.Builder.typeNormal().skipme());
    }

    static void client(TestRedis server, String... words) {
        server.commands()
                .dispatch(
                        CommandType.CLIENT,
                        new StatusOutput<>(StringCodec.UTF8),
                        new CommandArgs<>(StringCodec.UTF8).addValues(words));
    }
}
