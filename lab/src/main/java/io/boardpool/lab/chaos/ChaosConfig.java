package io.boardpool.lab.chaos;

import io.boardpool.common.internal.Json;
import io.boardpool.lab.chaos.check.History;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import okio.ByteString;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The configuration, of which each worker has a copy, and its changes. */
final class ChaosConfig {
    private static final String SHARES = "the shares";

    private final Path directory;
    private final List<ChaosBoard> boards;
    private final RunLog log;
    private final String tokenSuffix = UUID.randomUUID().toString();
    private final List<History.Version> versions = new ArrayList<>();
    private final Set<String> withSoundCopy = new HashSet<>();
    private final Object takingOut = new Object();

    /** The boards whose limits are tight, and {@link #SHARES} if those are. */
    private final Set<String> tight = new HashSet<>();

    private boolean hasAllBoards;

    /** Begins without the board that comes and goes. */
    ChaosConfig(Path directory, List<ChaosBoard> boards, RunLog log) {
        this.directory = directory;
        this.boards = boards;
        this.log = log;
        write("pool.token", tokenOf(Cast.OPERATOR));
        for (ChaosBoard board : boards) {
            write(board.name() + ".json", Json.write(board.issueSecrets()));
            if (board.role().kind() == Cast.Kind.DESK) {
                write(board.name() + ".yaml", Resources.text(board.name() + ".yaml"));
            }
        }
        change(() -> {});
    }

    /** Writes a worker's copy, and returns the flags that name it and the pool's token. */
    List<String> addWorker(String worker) {
        mend(worker);
        return List.of(
                "--config=" + directory.resolve(worker + ".yaml"),
                "--api-token-file=" + directory.resolve("pool.token"));
    }

    String tokenOf(String agent) {
        return agent + "-" + tokenSuffix;
    }

    synchronized List<History.Version> versions() {
        return List.copyOf(versions);
    }

    void addLastBoard() {
        change(() -> hasAllBoards = true);
    }

    void inject(Fault fault, Random random) throws InterruptedException {
        switch (fault) {
            case RELOAD_LIMITS -> toggle(fault, Choice.of(boards, random).name());
            case RELOAD_SHARES -> toggle(fault, SHARES);
            case RELOAD_BOARD -> takeOut(random.nextInt(1_000, 11_000));
            default -> throw new IllegalArgumentException(fault + " is not the configuration's");
        }
    }

    private void toggle(Fault fault, String what) {
        change(() -> {
            boolean tightened = tight.add(what);
            if (!tightened) {
                tight.remove(what);
            }
            log.fault(fault, what + (tightened ? ", tightened" : ", loosened"));
        });
    }

    private void takeOut(long ms) throws InterruptedException {
        synchronized (takingOut) {
            change(() -> hasAllBoards = false);
            log.fault(Fault.RELOAD_BOARD, Cast.COMES_AND_GOES + " is out for " + ms + " ms");
            Thread.sleep(ms);
            addLastBoard();
        }
    }

    /** Each broken file has far higher limits, so that a worker which used any part of it would be found out. */
    void breakFor(String worker, long ms, Random random) throws InterruptedException {
        long fromMs = System.currentTimeMillis();
        synchronized (this) {
            withSoundCopy.remove(worker);
            String raised = current().replaceAll("(\"(?:max|get_limit|post_limit)\" : [0-9]+)", "$100");
            String cutShort = raised.substring(0, random.nextInt(raised.length() - 1));
            write(worker + ".yaml", random.nextBoolean() ? cutShort : raised.replace("\"review\"", "\"reviw\""));
        }
        Thread.sleep(ms);
        mend(worker);
        log.pause(worker, fromMs);
    }

    private synchronized void mend(String worker) {
        withSoundCopy.add(worker);
        write(worker + ".yaml", current());
    }

    private synchronized void change(Runnable edit) {
        edit.run();
        Map<String, List<History.Limit>> limits = new LinkedHashMap<>();
        boards.stream()
                .filter(board -> hasAllBoards || !board.name().equals(Cast.COMES_AND_GOES))
                .forEach(board -> limits.put(board.name(), limitsOf(board.role().lines(), board.name())));
        Map<String, List<History.Limit>> shares = new TreeMap<>();
        Cast.SHARES.forEach((agent, lines) -> shares.put(agent, limitsOf(lines, SHARES)));
        versions.add(new History.Version(System.currentTimeMillis(), limits, shares));
        withSoundCopy.forEach(worker -> write(worker + ".yaml", current()));
    }

    private List<History.Limit> limitsOf(List<Cast.Line> lines, String owner) {
        return lines.stream().map(line -> line.limit(tight.contains(owner))).toList();
    }

    private String current() {
        History.Version version = versions.get(versions.size() - 1);
        ObjectNode file = Json.object();
        for (ChaosBoard board : boards) {
            List<History.Limit> limits = version.limits().get(board.name());
            if (limits != null) {
                describe(board, limits, file.withObjectProperty("boards").putObject(board.name()));
            }
        }
        version.shares().forEach((name, limits) -> {
            if (!name.equals(Cast.OPERATOR)) {
                describe(name, limits, file.withObjectProperty("agents").putObject(name));
            }
        });
        return file.toPrettyString();
    }

    private static void describe(ChaosBoard board, List<History.Limit> limits, ObjectNode into) {
        into.put("url", board.url().toString()).put("window", Cast.WINDOW.toMillis() + "ms");
        switch (board.role().kind()) {
            case RENDEZVOUS_0_2, RENDEZVOUS_0_3 ->
                into.put("get_limit", limits.get(0).max())
                        .put("post_limit", limits.get(1).max());
            case DESK -> into.put("profile", board.name() + ".yaml").put("account", Cast.SHARED_ACCOUNT);
            case PLAIN -> into.put("profile", "plain");
        }
        if (board.isPolled()) {
            into.put("secrets_file", board.name() + ".json");
        }
        addLimits(limits.subList(board.role().isRendezvous() ? 2 : 0, limits.size()), into);
    }

    private void describe(String agent, List<History.Limit> limits, ObjectNode into) {
        if (Cast.WITH_TOKENS.contains(agent)) {
            into.put(
                    "token_sha256",
                    ByteString.encodeUtf8(tokenOf(agent)).sha256().hex());
        }
        if (agent.equals(Cast.REVIEWED)) {
            into.put("review", true);
        }
        if (Cast.CONFINED.containsKey(agent)) {
            into.set("boards", Json.MAPPER.valueToTree(Cast.CONFINED.get(agent)));
        }
        addLimits(limits, into);
    }

    private static void addLimits(List<History.Limit> limits, ObjectNode into) {
        ArrayNode lines = into.putArray("limits");
        for (History.Limit limit : limits) {
            ObjectNode line = lines.addObject().put("max", limit.max()).put("per", limit.perMs() + "ms");
            line.set("for", Json.MAPPER.valueToTree(limit.kinds()));
            if (limit.eachAccount()) {
                line.put("each", "account");
            }
        }
    }

    private void write(String name, String text) {
        try {
            Path next = Files.writeString(directory.resolve(name + ".next"), text);
            Files.move(next, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
