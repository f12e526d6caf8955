package io.boardpool.worker.demo;

import io.boardpool.common.Change;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Starts the demo's pool, runs its steps, and removes the pool again however the demo ends. */
public final class Demo {
    private static final long SIGNAL_LAG_MILLIS = 500;
    private static final long LONGEST_CLEANUP_SECONDS = 30;

    private Demo() {}

    /** Returns whether the demo reached its end with the pool's promises kept. */
    public static boolean run(PrintWriter out, PrintWriter err, Function<Change, String> changeLine, boolean keep) {
        // A signal only interrupts this thread. If the hook cleaned up, it could miss a process that is just starting.
        Thread main = Thread.currentThread();
        CompletableFuture<Void> cleanedUp = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> interruptAndAwait(main, cleanedUp), "demo-stop"));
        try (Cleanup cleanup = new Cleanup()) {
            try {
                return new DemoSteps(DemoPool.start(cleanup), out, changeLine).run(keep);
            } catch (IOException | RuntimeException e) {
                // Ctrl-C also ends Redis and the workers, perhaps before it interrupts this thread. That is no failure.
                Thread.sleep(SIGNAL_LAG_MILLIS);
                throw e;
            }
        } catch (InterruptedException signalled) {
            return false;
        } catch (DemoException e) {
            err.println("boardpool: " + e.getMessage());
            return false;
        } catch (IOException e) {
            err.println("boardpool: The demo cannot use its temporary files or start Java (" + e + ").");
            return false;
        } finally {
            cleanedUp.complete(null);
        }
    }

    private static void interruptAndAwait(Thread main, CompletableFuture<Void> cleanedUp) {
        main.interrupt();
        cleanedUp
                .completeOnTimeout(null, LONGEST_CLEANUP_SECONDS, TimeUnit.SECONDS)
                .join();
    }
}
