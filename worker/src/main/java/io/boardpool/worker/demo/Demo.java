package io.boardpool.worker.demo;

import io.boardpool.common.Change;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Sets the stage, plays the tour on it, and clears it again. */
public final class Demo {
    private static final long SIGNAL_LAG_MILLIS = 500;
    private static final long MOST_CLEARING_SECONDS = 30;

    private final PrintWriter out;
    private final PrintWriter err;
    private final Function<Change, String> changeLine;
    private final boolean keep;

    public Demo(PrintWriter out, PrintWriter err, Function<Change, String> changeLine, boolean keep) {
        this.out = out;
        this.err = err;
        this.changeLine = changeLine;
        this.keep = keep;
    }

    /** Returns whether the tour reached its end with the pool's promises kept. */
    public boolean run() {
        CountDownLatch cleared = new CountDownLatch(1);
        // The thread that starts things also ends them, so a signal cannot fall between a start and its record.
        Thread player = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(player, cleared), "demo-stop"));
        try (Cleanup cleanup = new Cleanup()) {
            return play(cleanup);
        } catch (InterruptedException signalled) {
            return false;
        } catch (DemoFailure e) {
            err.println("boardpool: " + e.getMessage());
            return false;
        } catch (IOException e) {
            err.println("boardpool: The demo cannot use its temporary files or start Java (" + e + ").");
            return false;
        } finally {
            cleared.countDown();
        }
    }

    private boolean play(Cleanup cleanup) throws IOException, InterruptedException {
        try {
            Stage stage = new Stage(cleanup);
            return new Tour(stage, new Watcher(stage, this::show), new Authors(stage), out).play(keep);
        } catch (IOException | RuntimeException e) {
            // Ctrl-C reaches Redis and the workers too, and their end may show before our own signal does.
            Thread.sleep(SIGNAL_LAG_MILLIS);
            throw e;
        }
    }

    private void show(Change change) {
        out.println((change.own() ? "* " : "  ") + changeLine.apply(change));
    }

    private static void stop(Thread player, CountDownLatch cleared) {
        player.interrupt();
        try {
            cleared.await(MOST_CLEARING_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
