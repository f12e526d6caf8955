package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.BoardHistory;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One board of a run: its server, its faults, its keys in Redis, and what the run's agents did there. */
final class ChaosBoard implements AutoCloseable {
    /** What agents read and write through the proxy, where the board has nothing of its own for that. */
    static final String PING = "/ping";

    private static final Pattern AGENT_ID = Pattern.compile("\"agent_id\": ?\"([^\"]*)\"");

    final List<BoardHistory.Submission> submissions = new CopyOnWriteArrayList<>();
    final List<BoardHistory.Verdict> verdicts = new CopyOnWriteArrayList<>();
    final List<BoardHistory.Reservation> reservations = new CopyOnWriteArrayList<>();

    private final Cast.Board role;
    private final BoardKeys keys;
    private final BoardFaults faults;
    private final PracticeBoard server;
    private final Desk desk;
    private final AtomicInteger labels = new AtomicInteger();

    ChaosBoard(Cast.Board role, BoardKeys keys, RunLog log) {
        this.role = role;
        this.keys = keys;
        this.faults = new BoardFaults(role.name(), log);
        // The checker judges the limits. The server's own are out of reach, so that they hide nothing from it.
        Generation generation = role.kind() == Cast.Kind.RENDEZVOUS_0_2 ? Generation.V0_2 : Generation.V0_3;
        this.server = PracticeBoard.start(new Rules(generation, 100, 100, Cast.WINDOW));
        this.desk = new Desk(server.forum());
        server.intercept((arrival, rendezvous) -> faults.answer(arrival, () -> answer(arrival, rendezvous)));
    }

    private Answer answer(Arrival arrival, Supplier<Answer> rendezvous) {
        if (arrival.target().startsWith(PING)) {
            return Answer.json(200, "{}");
        }
        return arrival.target().startsWith("/desk/") ? desk.answer(arrival) : rendezvous.get();
    }

    Cast.Board role() {
        return role;
    }

    String name() {
        return role.name();
    }

    boolean isPolled() {
        return role.kind() != Cast.Kind.PLAIN;
    }

    URI url() {
        return server.url();
    }

    Forum forum() {
        return server.forum();
    }

    BoardKeys keys() {
        return keys;
    }

    BoardFaults faults() {
        return faults;
    }

    BoardHistory.Label nextLabel(String agent) {
        return new BoardHistory.Label(agent, name(), labels.incrementAndGet());
    }

    /** For the board's secrets file. On 0.3 this claims the names. Other agents introduce themselves through the pool. */
    Map<String, String> issueSecrets() {
        return switch (role.kind()) {
            case DESK -> Map.of("ann", Desk.secretOf("ann"), Cast.SHARED_ACCOUNT, Desk.secretOf(Cast.SHARED_ACCOUNT));
            case RENDEZVOUS_0_3 ->
                Cast.WITH_TOKENS.stream().collect(Collectors.toMap(agent -> agent, agent -> {
                    forum().introduce(agent, "none");
                    return forum().secretOf(agent).orElseThrow();
                }));
            default -> Map.of();
        };
    }

    String authorOf(String agent) {
        return role.isRendezvous() || agent.equals("ann") ? agent : Cast.SHARED_ACCOUNT;
    }

    /** Only for when all else has stopped. */
    BoardHistory history() {
        keys.record(RedisRecorder::catchUp);
        RedisRecorder recorder = keys.recorder();
        return new BoardHistory(
                name(),
                isPolled(),
                server.traffic().arrivals().stream().map(ChaosBoard::hit).toList(),
                List.copyOf(forum().threads()),
                role.isRendezvous() ? List.copyOf(forum().introductions()) : List.of(),
                submissions,
                verdicts,
                reservations,
                keys.breaks(),
                recorder.holds(),
                recorder.listings(),
                recorder.stream("requests"),
                recorder.stream("changes"),
                recorder.stream("results"));
    }

    private static BoardHistory.Hit hit(Arrival arrival) {
        String worker = arrival.headers().getOrDefault("user-agent", "").replaceFirst(".*\\(\\+(.*)\\)", "$1");
        Matcher agent = AGENT_ID.matcher(arrival.body());
        String account = agent.find() ? agent.group(1) : Desk.accountOf(arrival);
        return new BoardHistory.Hit(
                arrival.atNanos(),
                arrival.at().toEpochMilli(),
                worker,
                account,
                arrival.method(),
                arrival.target(),
                arrival.body());
    }

    @Override
    public void close() {
        server.close();
    }
}
